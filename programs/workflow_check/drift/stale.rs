//! Stale `state.data`: code that reads an upstream key's fields from it, after an adaptor has put
//! its reply there.

use std::collections::HashSet;

use super::{DriftFinder, Explanation, Verdict, names};
use crate::workflow_check::analysis::DriftKind;
use crate::workflow_check::js::tree::Name;
use crate::workflow_check::project::Unit;
use crate::workflow_check::trace::{
    Atom, Field, Fields, Outcome, Read, Site, Source, Traced, Use, Value,
};

/// A read of a field of a reply, or of its items.
type ReplyRead<'a> = (&'a Read, &'a Use);

impl<'a> DriftFinder<'a> {
    pub(super) fn stale_data(&self) -> Vec<(&'a Read, Verdict)> {
        let (mut unknown, mut found) = (HashSet::new(), HashSet::new());
        for read in &self.reads {
            match read.outcome {
                Outcome::Found(_) => found.insert((read.site.unit, &read.name)),
                _ => unknown.insert((read.site, &read.name)),
            };
        }
        // Straight from `state.data`, and not a field that a reply is likely to have anyway.
        let is_telling = |read: &Read| {
            read.path.starts_with("state.data")
                && !names::is_commonplace(&read.name)
                && !read.has_alternative
                && unknown.contains(&(read.site, &read.name))
        };
        let mut verdicts = Vec::new();
        for reply in &self.log.traced {
            let Source::Reply { operation, site, fetches, before } = &reply.source else {
                continue;
            };
            let reads = reply.uses.iter().filter_map(|it| Some((&self.log.reads[it.read?], it)));
            let reads: Vec<ReplyRead> = reads.filter(|(read, _)| is_telling(read)).collect();
            for own in reads.chunk_by(|(a, _), (b, _)| a.site.unit == b.site.unit) {
                // A job that fetches a record, and reads a field of it and of its own, compares them.
                if *fetches
                    && own.iter().any(|(read, _)| found.contains(&(read.site.unit, &read.name)))
                {
                    continue;
                }
                let earlier =
                    self.meant_earlier(own, before).map(|(key, field)| (key, field, own.to_vec()));
                let Some((key, field, stale)) =
                    earlier.or_else(|| self.meant_later(own, &reads, *site))
                else {
                    continue;
                };
                let explain = |read| self.explain_stale(read, operation, *site, key, field);
                verdicts.extend(
                    stale.into_iter().map(|(read, _)| (read, Verdict::Drift(explain(read)))),
                );
            }
        }
        verdicts
    }

    /// What was on the state before the reply came, and has every field that is read. A reply often
    /// echoes what was sent, but one field that only it can have shows that the author meant it.
    fn meant_earlier(
        &self,
        reads: &[ReplyRead],
        before: &'a Fields,
    ) -> Option<(&'a Name, &'a Field)> {
        let mut candidates = before.searchable().chain(before.get_key_value("data"));
        candidates.find(|(_, field)| field.written.is_some() && self.has_them_all(field, reads))
    }

    /// The key that an upstream job made of the reply, and the reads that took the reply for it.
    /// The fields which that job read to make it are the reply's own.
    fn meant_later(
        &self,
        reads: &[ReplyRead<'a>],
        all_reads: &[ReplyRead],
        reply: Site,
    ) -> Option<(&'a Name, &'a Field, Vec<ReplyRead<'a>>)> {
        let (first, used) = reads.first().filter(|(read, _)| read.site.unit != reply.unit)?;
        let of_reply: HashSet<(Unit, &Name)> =
            all_reads.iter().map(|(read, _)| (read.site.unit, &read.name)).collect();
        self.heap[used.input?].fields.searchable().find_map(|(key, field)| {
            let writer =
                field.written.filter(|write| write.site.unit != first.site.unit)?.site.unit;
            let mut stale = reads.to_vec();
            stale.retain(|(read, _)| !of_reply.contains(&(writer, &read.name)));
            (!stale.is_empty() && self.has_them_all(field, &stale)).then_some((key, field, stale))
        })
    }

    fn has_them_all(&self, field: &Field, reads: &[ReplyRead]) -> bool {
        reads.iter().all(|(_, used)| self.held_before(&field.value, &used.name, used.of_item))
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
