//! Fields that are read from `state.data` after a job has deleted or emptied it.

use super::{DriftFinder, Explanation, Verdict};
use crate::workflow_check::analysis::DriftKind;
use crate::workflow_check::trace::{Outcome, Read, Source, Use};

impl<'a> DriftFinder<'a> {
    pub(super) fn emptied_data(&self) -> Vec<(&'a Read, Verdict)> {
        let mut doubted = Vec::new();
        for traced in &self.log.traced {
            let Source::Dropped(data) = traced.source else { continue };
            let data = &self.log.reads[data];
            for used in traced.uses.iter().filter(|_| !data.guarded) {
                let is_relied_on = |read: &Read| !read.guarded && !read.has_fallback;
                let read = used.read().filter(|&read| is_relied_on(&self.log.reads[read]));
                doubted.extend(read.map(|read| (read, self.explain_emptied(data, used))));
            }
        }
        self.unanimous_drift(doubted)
    }

    fn explain_emptied(&self, data: &Read, used: &Use) -> Explanation {
        let explanation = match data.outcome {
            Outcome::Found(write) => {
                Explanation::likely(DriftKind::Key, "but `state.data` has been emptied")
                    .relate([self.writing(write, "state.data")])
            }
            _ => Explanation::likely(DriftKind::Key, "but `data` is no longer on the state"),
        };
        let mut keys = used.input.into_iter().flat_map(|id| self.heap[id].fields.searchable());
        let meant = keys.find(|(_, field)| {
            self.may_hold(&field.value, &used.name, used.of_item)
                || self.is_taken_to_hold(&field.value, &used.name, used.of_item)
        });
        match meant {
            Some((key, _)) => explanation.suggest(key, &format!("state.{key}")),
            None => {
                explanation.help("keep the value under a key of its own, and read it from there")
            }
        }
    }
}
