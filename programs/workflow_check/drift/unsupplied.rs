//! Signs, from the workflow as a whole, that no initial state supplies a key which no job writes.
//! An adaptor or a run by hand still could, so each makes a likely finding.

use rustc_hash::FxHashSet;

use super::Explanation;
use super::keys::{self, MissingKey};
use super::meant::{Candidate, Search};
use super::vocabulary::{ADAPTOR_KEYS, listed};
use crate::workflow_check::analysis::{DriftKind, Level};
use crate::workflow_check::js::tree::Name;
use crate::workflow_check::project::Start;

/// The keys that a workflow reads and never writes.
pub(super) struct Unwritten<'a> {
    /// Those that it cannot do without.
    required: FxHashSet<&'a Name>,
    /// Whether it allows for the absence of any, as it must for a setting that a trigger does not give.
    has_optional: bool,
}

impl<'a> Search<'_, 'a> {
    pub(super) fn unwritten(&self, missing_keys: &[MissingKey<'a>]) -> Unwritten<'a> {
        let names = |is_optional: bool| -> FxHashSet<&Name> {
            let own = missing_keys.iter().filter(|it| it.is_optional() == is_optional);
            let names = own.map(|it| &it.read.name);
            names.filter(|it| !self.finder.log.writes.contains_key(*it)).collect()
        };
        let (mut required, optional) = (names(false), names(true));
        required.retain(|it| !optional.contains(it) && !listed(ADAPTOR_KEYS, it));
        Unwritten { required, has_optional: !optional.is_empty() }
    }

    /// A job before has made a new state, which no setting outlasts.
    pub(super) fn after_a_new_state(&self, missing: &MissingKey<'a>) -> Option<Explanation> {
        let name = &missing.read.name;
        if !missing.is_rebuilt
            || listed(ADAPTOR_KEYS, name)
            || self.finder.log.writes.contains_key(name)
        {
            return None;
        }
        let spare = self.spare(missing);
        let explanation = Explanation::likely(DriftKind::Key, "which no job before it writes")
            .help("one of them returns a new state, so it cannot come from the initial state");
        (spare.is_some() || !missing.is_optional())
            .then(|| self.beside(missing, spare, explanation))
    }

    /// Settings come in groups, and this is the only key that the workflow needs and does not write.
    pub(super) fn alone(
        &self,
        missing: &MissingKey<'a>,
        Unwritten { required, has_optional }: &Unwritten,
    ) -> Option<Explanation> {
        let name = &missing.read.name;
        let words = self.words(name);
        if required.len() > 1 || !required.contains(name) || words.sounds_like_a_default() {
            return None;
        }
        let workflow = self.finder.workflow;
        let has_no_settings = match workflow.start {
            Start::Message => true,
            Start::Cron => *has_optional,
            Start::Manual => false,
        };
        let step = workflow.step(missing.read.site.unit);
        let could_be_data = !words.sounds_like_a_setting()
            || self.candidates(missing).any(|it| {
                words.is_same_sort(self.words(it.name)) && !self.reads.contains(&(step, it.name))
            });
        let spare = self.spare(missing);
        (spare.is_some() || (has_no_settings && could_be_data && !words.has_a_word_of_settings()))
            .then(|| self.beside(missing, spare, keys::never_written(name, Level::Likely)))
    }

    /// The latest key that was left for a later job, is read by none, and has the right shape.
    fn spare(&self, missing: &MissingKey<'a>) -> Option<Candidate<'a>> {
        let log = self.finder.log;
        let fits = |it: &Candidate| {
            if missing.is_looked_into() {
                self.has_the_shape(missing, *it)
                    && (self.has_fields(*it) || !self.words(it.name).sounds_like_a_setting())
            } else {
                !self.words(&missing.read.name).sounds_like_a_setting() || !self.has_fields(*it)
            }
        };
        let all_code_was_seen = log.unparsed.is_empty() && log.abandoned.is_empty();
        let spare = self.candidates(missing).filter(|it| all_code_was_seen && it.left_over);
        spare.filter(fits).max_by_key(|it| self.finder.position(it.write.site))
    }

    /// Offers the `spare` key if its name is related.
    fn beside(
        &self,
        missing: &MissingKey,
        spare: Option<Candidate>,
        otherwise: Explanation,
    ) -> Explanation {
        match spare.filter(|it| self.is_related(missing, *it)) {
            Some(it) => self.suggest(it, Level::Likely, ", and nothing reads it"),
            None => otherwise,
        }
    }
}
