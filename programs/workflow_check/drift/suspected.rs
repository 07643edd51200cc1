//! Weaker signs that a key which no job writes is no setting. Each makes a likely finding.

use super::Explanation;
use super::keys::{self, MissingKey};
use super::meant::{Candidate, Search};
use super::names::{self, Kinship, Likeness};
use crate::workflow_check::analysis::Level;
use crate::workflow_check::project::Unit;
use crate::workflow_check::trace::Kind;

impl<'a> Search<'_, 'a> {
    /// `unexplained` is how many of the workflow's keys nothing accounts for. Settings come in groups.
    pub(super) fn suspected(
        &self,
        missing: &MissingKey<'a>,
        unexplained: usize,
    ) -> Option<Explanation> {
        if self.words(&missing.read.name).sounds_like_a_default() || missing.read.has_fallback {
            return None;
        }
        (self.with_a_field_in_common(missing))
            .or_else(|| self.under_a_like_name(missing))
            .or_else(|| self.inside_a_record(missing))
            .or_else(|| self.in_place_of_data(missing, unexplained))
    }

    /// A cron run leaves a key that nothing reads, and looks for one of a like name.
    pub(super) fn renamed_cursor(&self, missing: &MissingKey<'a>) -> Option<Explanation> {
        let words = self.words(&missing.read.name);
        if words.sounds_like_a_default() {
            return None;
        }
        let states = self.finder.carried.iter().map(|&(_, state)| &self.finder.heap[state].fields);
        let spare = states
            .flat_map(|keys| self.candidates_among(keys, missing.read.site.unit))
            .filter(|it| it.is_unread);
        let alike =
            spare.map(|it| (words.likeness(self.words(it.name)), it)).filter(|&(likeness, it)| {
                likeness == Likeness::Misspelt
                    || (words.sounds_like_a_cursor() && self.words(it.name).sounds_like_a_cursor())
            });
        let (likeness, meant) = alike.max_by_key(|&(likeness, _)| likeness)?;
        let level = if likeness >= Likeness::SameThing { Level::Certain } else { Level::Likely };
        Some(self.suggest(meant, level, ", for the next run, and nothing reads it"))
    }

    /// The operation `cursor` has set a key, and the job needs a cursor under another name.
    pub(super) fn beside_the_cursor(&self, missing: &MissingKey<'a>) -> Option<Explanation> {
        let words = self.words(&missing.read.name);
        if missing.is_optional() || !words.sounds_like_a_cursor() || words.sounds_like_a_default() {
            return None;
        }
        let supplied = missing.present.searchable().filter(|(_, field)| field.written.is_none());
        let mut cursors = supplied.filter_map(|(name, _)| {
            let write = *self.finder.log.writes.get(name)?.first()?;
            self.words(name).sounds_like_a_cursor().then_some((name, write))
        });
        let (name, write) = cursors.next()?;
        let path = format!("state.{name}");
        let explanation = keys::never_written(name, Level::Likely).suggest(name, &path);
        Some(explanation.relate([self.finder.writing(write, &path)]))
    }

    fn with_a_field_in_common(&self, missing: &MissingKey<'a>) -> Option<Explanation> {
        let (words, fields) = (self.words(&missing.read.name), missing.fields());
        if words.sounds_like_a_setting() {
            return None;
        }
        let mut candidates = self.candidates(missing);
        let meant = candidates.find(|&it| {
            self.held(words, &fields, it).iter().any(|name| !names::is_commonplace(name))
        })?;
        Some(self.suggest(meant, Level::Likely, ", with a field that is read"))
    }

    fn under_a_like_name(&self, missing: &MissingKey<'a>) -> Option<Explanation> {
        let words = self.words(&missing.read.name);
        let is_alike = |it: &Candidate| {
            let other = self.words(it.name);
            let (likeness, kinship) = (words.likeness(other), words.kinship(other));
            if !words.sounds_like_a_setting() {
                return (likeness > Likeness::None || kinship >= Kinship::Akin)
                    && self.has_the_shape(missing, *it);
            }
            // `orgUnitId` is a setting beside the list `orgUnits`.
            let is_plain = !self.has_fields(*it) && !other.is_plural();
            (likeness >= Likeness::SameThing || kinship >= Kinship::Akin)
                && is_plain
                && !missing.is_looked_into()
        };
        let meant = self
            .candidates(missing)
            .filter(is_alike)
            .max_by_key(|it| words.likeness(self.words(it.name)))?;
        Some(self.suggest(meant, Level::Likely, ""))
    }

    /// `state.nationalId`, where `state.patient.nationalId` is meant.
    fn inside_a_record(&self, missing: &MissingKey<'a>) -> Option<Explanation> {
        let (finder, name) = (self.finder, &missing.read.name);
        let holder = self.candidates(missing).find(|it| {
            // A record that was built from a setting has a field of the same name.
            !self.reads.contains(&(finder.workflow.step(it.write.site.unit), name))
                && (finder.may_hold(it.value, name, false)
                    || finder.is_taken_to_hold(it.value, name, false))
        })?;
        let explanation =
            self.suggest(holder, Level::Likely, &format!(", with the field `{name}`"));
        Some(explanation.help(format!("did you mean `state.{}.{name}`?", holder.name)))
    }

    /// It is used as data is, by a step that passes over data which would do.
    fn in_place_of_data(
        &self,
        missing: &MissingKey<'a>,
        unexplained: usize,
    ) -> Option<Explanation> {
        let step = self.finder.workflow.step(missing.read.site.unit);
        let mut passed_over =
            self.candidates(missing).filter(|it| !self.reads.contains(&(step, it.name)));
        let is_data = if self.words(&missing.read.name).sounds_like_a_setting() || unexplained > 2 {
            false
        } else if missing.is_looked_into() {
            passed_over.any(|it| self.has_fields(it) && self.has_the_shape(missing, it))
        } else if let Unit::Condition(_) = missing.read.site.unit {
            passed_over.any(|it| it.left_over && !self.has_fields(it))
        } else {
            !missing.guarded
                && !self.consumers.contains(&step)
                && passed_over.any(|it| self.has_fields(it))
        };
        is_data.then(|| keys::never_written(&missing.read.name, Level::Likely))
    }

    /// Whether it is a record or a list, as far as any job shows.
    pub(super) fn has_fields(&self, Candidate { value, .. }: Candidate) -> bool {
        let mut traced = self.finder.heap.records(value).map(|it| &self.finder.log.traced[it.id]);
        value.objects().next().is_some() || traced.any(|it| it.iterated || !it.uses.is_empty())
    }

    pub(super) fn has_the_shape(
        &self,
        missing: &MissingKey,
        Candidate { value, .. }: Candidate,
    ) -> bool {
        let wrong_kind = if missing.is_iterated() { Kind::Record } else { Kind::List };
        !missing.is_looked_into()
            || !(value.is_scalar() || self.finder.is_surely(value, wrong_kind))
    }
}
