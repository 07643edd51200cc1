//! A job reads `state.data` as an earlier job left it, for a field that this reply is unlikely to
//! have. No key need have the field, so the finding is only likely.

use std::cell::LazyCell;

use super::outside::MAX_USES_SEARCHED;
use super::{DriftFinder, Explanation, Verdict, names};
use crate::workflow_check::analysis::DriftKind;
use crate::workflow_check::js::tree::Name;
use crate::workflow_check::trace::{Atom, Effect, Fields, Read, Source, Use, Write};

impl<'a> DriftFinder<'a> {
    pub(super) fn replaced_data(&self) -> Vec<(&'a Read, Verdict)> {
        let claimed = LazyCell::new(|| self.claimed_keys());
        let mut doubted = Vec::new();
        for data in &self.log.traced {
            let Source::Reply { operation, site, effect, before } = &data.source else { continue };
            let own = data.uses.iter().take_while(|it| it.site.unit == site.unit).count();
            let (own, later) = data.uses.split_at(own);
            for used in later {
                let Some(id) = used.read() else { continue };
                let read = &self.log.reads[id];
                if !read.path.starts_with("state.data")
                    || read.has_fallback
                    || own.iter().take(MAX_USES_SEARCHED).any(|it| it.name == used.name)
                {
                    continue;
                }
                let is_telling = !names::is_of_a_result(&used.name);
                let kept = (self.key_with_value_of(used, before)).filter(|(key, _)| {
                    !claimed.contains(key) || (is_telling && *effect != Effect::Fetch)
                });
                let fault = format!("but `{operation}` has replaced `state.data` with its reply");
                let explanation = Explanation::likely(DriftKind::Key, fault)
                    .relate([(*site, "this replaces `state.data`".to_owned())]);
                if let Some((key, write)) = kept {
                    let path = format!("state.{key}");
                    doubted.push((
                        id,
                        explanation.suggest(key, &path).relate([self.writing(write, &path)]),
                    ));
                } else if is_telling && *effect == Effect::Store {
                    let help = "keep the value under a key of its own, and read it from there";
                    doubted.push((id, explanation.help(help)));
                }
            }
        }
        self.unanimous_drift(doubted)
    }

    /// The one of `keys` in which a job has kept this very field of earlier data.
    fn key_with_value_of(&self, used: &Use, keys: &'a Fields) -> Option<(&'a Name, Write)> {
        keys.searchable().filter(|_| !used.of_item).find_map(|(key, field)| {
            let is_the_field = |atom: &Atom| {
                matches!(atom, Atom::Traced(it) if !it.is_item
                    && matches!(&self.log.traced[it.id].source, Source::Part { name, .. } if *name == used.name))
            };
            Some((key, field.written?)).filter(|_| field.value.atoms.iter().any(is_the_field))
        })
    }
}
