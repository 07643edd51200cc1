//! The name is there, and what it holds is not what the code takes it for: a plain value is read
//! as a record, or something is used that did not survive the passage between jobs.

use rustc_hash::FxHashSet;

use super::names::{self, Words};
use super::{DriftFinder, Explanation, Verdict};
use crate::workflow_check::analysis::{DriftKind, Level};
use crate::workflow_check::trace::{
    Access, Class, Outcome, Read, ReadId, Source, Traced, Use, Write,
};

impl<'a> DriftFinder<'a> {
    pub(super) fn misused_values(&self) -> Vec<(&'a Read, Verdict)> {
        let known = self.reads.iter().filter_map(|&read| match read.outcome {
            Outcome::NoFields => {
                Some((read, self.plain(read, "a plain value, which has no fields", Level::Certain)))
            }
            Outcome::NotKept(write, class) => Some((read, self.not_kept(read, write, class))),
            _ => None,
        });
        let guessed = self.log.traced.iter().flat_map(|traced| {
            traced.uses.iter().filter_map(|used| self.field_of_an_id(traced, used))
        });
        let tested = self.log.reads.iter().filter(|read| read.type_tested);
        let tested: FxHashSet<_> = tested.map(|read| (read.site.unit, &*read.path)).collect();
        let misused = known.chain(self.unanimous(guessed.collect()));
        misused
            .filter(|(read, _)| {
                !read.has_alternative && !tested.contains(&(read.site.unit, read.holder_path()))
            })
            .map(|(read, explanation)| (read, Verdict::Drift(explanation)))
            .collect()
    }

    /// A job has stored a field of outside data and a later one takes that for the whole record.
    fn field_of_an_id(&self, traced: &Traced, used: &Use) -> Option<(ReadId, Explanation)> {
        let (Source::Part { name, .. }, Access::Read { read: Some(id), may_be_other: false }) =
            (&traced.source, used.access)
        else {
            return None;
        };
        let read = &self.log.reads[id];
        let was_stored = read.holder.is_some() || read.holder_path().ends_with("[*]");
        if used.of_item || !was_stored || read.has_fallback {
            return None;
        }
        let stored = Words::of(name);
        let is_again = *name == read.name;
        let level = match (stored.is_an_id(), is_again) {
            (true, _) if Words::of(&read.name).is_an_id() => Level::Certain,
            (_, true) if stored.sounds_plain() => Level::Certain,
            (true, _) => Level::Likely,
            // Replies do nest a `data` in a `data`, and a `code` in a `code`.
            (_, true) if !names::is_commonplace(name) => Level::Likely,
            _ => return None,
        };
        Some((id, self.plain(read, &format!("itself the value of a `{name}` field"), level)))
    }

    fn plain(&self, read: &Read, what: &str, level: Level) -> Explanation {
        let holder = read.holder_path();
        let explanation =
            Explanation::certain(DriftKind::Field, format!("but `{holder}` is {what}"))
                .relate(read.holder.map(|write| self.writing(write, holder)))
                .help(format!("read `{holder}` itself, or store the whole record there"));
        Explanation { level, ..explanation }
    }

    fn not_kept(&self, read: &Read, write: Write, class: Option<Class>) -> Explanation {
        let (fault, help) = match class {
            None => (
                "is a function, and does not survive to the next job".to_owned(),
                "declare it in each job that calls it",
            ),
            Some(Class::Date) => (
                "is a `Date`, and reaches the next job as text".to_owned(),
                "make a new `Date` of it here",
            ),
            Some(class) => (
                format!("is a `{class:?}`, and reaches the next job as `{{}}`"),
                "store a plain object, a list or text",
            ),
        };
        let kind = if read.is_key { DriftKind::Key } else { DriftKind::Field };
        Explanation::certain(kind, format!("which {fault}"))
            .relate([self.writing(write, &read.path)])
            .help(format!("the state passes between jobs as JSON; {help}"))
    }
}
