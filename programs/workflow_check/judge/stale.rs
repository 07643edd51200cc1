//! Stale `state.data`: code that reads an earlier value's fields from it, after an adaptor has put
//! its reply there.

use std::collections::HashSet;

use super::{Explanation, Judge, Verdict, names};
use crate::workflow_check::analysis::DriftKind;
use crate::workflow_check::js::tree::Name;
use crate::workflow_check::trace::{Atom, Field, Outcome, Read, Site, Source, Traced, Value};

/// No more of the state's keys than this are considered, so that each reply costs little.
const MAX_CANDIDATES: usize = 200;

impl<'a> Judge<'a> {
    pub(super) fn stale_data(&self) -> Vec<(&'a Read, Verdict)> {
        let unknown =
            self.reads.iter().filter(|read| matches!(read.outcome, Outcome::Unchecked(_)));
        let unknown: HashSet<(Site, &Name)> = unknown.map(|read| (read.site, &read.name)).collect();
        let mut verdicts = Vec::new();
        for traced in &self.log.traced {
            let Source::Reply { operation, site, before } = &traced.source else { continue };
            let reads = self.telling_reads(traced, &unknown);
            // A reply often echoes what was sent. One field that only the reply can have shows
            // that the author knows what `state.data` holds.
            let has_them_all = |field: &Field| {
                field.written.is_some()
                    && reads
                        .iter()
                        .all(|&(read, of_item)| self.held_before(&field.value, &read.name, of_item))
            };
            let keys = before.iter().filter(|(key, _)| &***key != "data").take(MAX_CANDIDATES);
            let mut earlier =
                keys.chain(before.get_key_value("data")).take_while(|_| !reads.is_empty());
            if let Some((key, field)) = earlier.find(|(_, field)| has_them_all(field)) {
                let explain =
                    |read| Verdict::Drift(self.explain_stale(read, operation, *site, key, field));
                verdicts.extend(reads.iter().map(|&(read, _)| (read, explain(read))));
            }
        }
        verdicts
    }

    /// The reads straight from `state.data` of fields that a reply is not likely to have anyway.
    fn telling_reads(
        &self,
        reply: &Traced,
        unknown: &HashSet<(Site, &Name)>,
    ) -> Vec<(&'a Read, bool)> {
        let reads =
            reply.uses.iter().filter_map(|it| Some((&self.log.reads[it.read?], it.of_item)));
        let is_telling = |read: &Read| {
            read.path.starts_with("state.data")
                && !names::is_commonplace(&read.name)
                && !read.has_alternative
                && unknown.contains(&(read.site, &read.name))
        };
        reads.filter(|&(read, _)| is_telling(read)).collect()
    }

    /// The trigger's payload has no known fields, but those read from it elsewhere will do.
    fn held_before(&self, value: &Value, name: &Name, of_item: bool) -> bool {
        let was_read = |atom: &Atom| {
            let Atom::Traced { id, is_item: false } = *atom else { return false };
            let Traced { source, uses, .. } = &self.log.traced[id];
            matches!(source, Source::Payload)
                && uses.iter().any(|it| it.name == *name && it.of_item == of_item)
        };
        self.may_hold(value, name, of_item) || value.atoms.iter().any(was_read)
    }

    fn explain_stale(
        &self,
        read: &Read,
        operation: &str,
        site: Site,
        key: &Name,
        field: &Field,
    ) -> Explanation {
        let kept = &**key != "data";
        let written = field.written.map(|write| {
            let label = format!(
                "`{}` puts `{}` in `state.{key}` here",
                self.step(write.site.unit),
                read.name
            );
            (write.site, label)
        });
        Explanation {
            kind: DriftKind::Key,
            fault: format!("but `{operation}` has replaced `state.data` with its reply"),
            nearest: kept.then(|| key.clone()),
            help: Some(match kept {
                true => format!(
                    "did you mean `state{}`?",
                    read.path.replacen("state.data", &format!(".{key}"), 1)
                ),
                false => "keep the value under a key of its own, and read it from there".to_owned(),
            }),
            related: written
                .into_iter()
                .chain([(site, "this replaces `state.data`".to_owned())])
                .collect(),
        }
    }
}
