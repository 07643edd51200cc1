//! A job that works on the `state.data` which it was handed, while the key that was made for it is
//! read by nothing. No field need show it, so the finding is only likely.

use rustc_hash::FxHashSet;

use super::meant::Search;
use super::outside::MAX_USES_SEARCHED;
use super::{DriftFinder, Explanation, Verdict};
use crate::workflow_check::analysis::DriftKind;
use crate::workflow_check::trace::{Atom, Read};

impl<'a> DriftFinder<'a> {
    /// A job with one of the `earlier` verdicts against it has had its mistake told.
    pub(super) fn keys_passed_over(
        &self,
        earlier: &[(&Read, Verdict)],
    ) -> Vec<(&'a Read, Verdict)> {
        let log = self.log;
        if log.inherited_data.is_empty() || !log.unparsed.is_empty() || !log.abandoned.is_empty() {
            return Vec::new();
        }
        let drifted = earlier.iter().filter(|(_, verdict)| matches!(verdict, Verdict::Drift(_)));
        let mut judged: FxHashSet<_> = drifted.map(|(read, _)| read.site.unit).collect();
        let search = Search::new(self, &[]);
        let verdicts = log.inherited_data.iter().filter_map(|inherited| {
            let read = &log.reads[inherited.read];
            let unit = read.site.unit;
            if read.discarded || read.logged || !judged.insert(unit) {
                return None;
            }
            let uses = log.traced[inherited.data].uses.iter().take(MAX_USES_SEARCHED);
            let uses: Vec<_> = uses.filter(|it| it.site.unit == unit).collect();
            let has_other_data = search.consumers.contains(&self.workflow.step(unit));
            let spare =
                search.candidates_among(&self.heap[inherited.input].fields, unit).filter(|it| {
                    let is_data =
                        |atom: &Atom| matches!(atom, Atom::Traced(it) if it.id == inherited.data);
                    let has_fields =
                        uses.iter().all(|used| self.may_hold(it.value, &used.name, used.of_item));
                    it.left_over
                        && !it.value.is_scalar()
                        && !it.value.atoms.iter().any(is_data)
                        && (it.value.objects().next().is_some()
                            || search.words(it.name).is_plural())
                        && has_fields
                        && !(has_other_data && uses.is_empty())
                });
            let meant = spare.max_by_key(|it| self.position(it.write.site))?;
            let path = format!("state.{}", meant.name);
            let explanation = Explanation::likely(
                DriftKind::Key,
                format!("though `{path}` was made for a later job, and none reads it"),
            );
            let explanation =
                explanation.suggest(meant.name, &path).relate([self.writing(meant.write, &path)]);
            Some((read, Verdict::Drift(explanation)))
        });
        verdicts.collect()
    }
}
