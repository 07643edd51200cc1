//! The name is there, and what it holds is not what the code takes it for: a plain value is read
//! as a record or a record as a plain value, or something is used that did not survive the passage between jobs.

use std::cell::LazyCell;

use rustc_hash::FxHashSet;

use super::names::{self, Words};
use super::{DriftFinder, Explanation, Verdict};
use crate::workflow_check::analysis::{DriftKind, Level};
use crate::workflow_check::trace::{
    Access, Class, Outcome, Read, ReadId, Site, Source, Traced, Use, Write,
};

impl<'a> DriftFinder<'a> {
    pub(super) fn misused_values(&self) -> Vec<(&'a Read, Verdict)> {
        let known = self.reads.iter().filter_map(|&read| match read.outcome {
            Outcome::NoFields => {
                Some((read, self.plain(read, "a plain value, which has no fields", Level::Certain)))
            }
            Outcome::NotKept(write, class) => Some((read, self.not_kept(read, write, class))),
            Outcome::Found(write)
                if read.is_record_as_plain
                    && !read.type_tested
                    && write.site.unit != read.site.unit =>
            {
                Some((read, not_plain(read, self.writing(write, &read.path))))
            }
            _ => None,
        });
        let aliases = LazyCell::new(|| self.aliases());
        let guessed = self.log.traced.iter().enumerate().flat_map(|(id, traced)| {
            let aliases = &aliases;
            traced.uses.iter().filter_map(move |used| {
                let is_alias = || aliases.contains_key(&(id, &used.name));
                self.field_of_a_value(traced, used, is_alias)
            })
        });
        let tested = self.log.reads.iter().filter(|read| read.type_tested);
        let tested: FxHashSet<_> = tested.map(|read| (read.site.unit, &*read.path)).collect();
        let misused =
            known.chain(self.unanimous(guessed.collect())).chain(self.records_taken_for_values());
        misused
            .filter(|(read, _)| {
                !read.has_alternative && !tested.contains(&(read.site.unit, read.holder_path()))
            })
            .map(|(read, explanation)| (read, Verdict::Drift(explanation)))
            .collect()
    }

    /// A field of outside data is a number or a text, and a job takes it for a record. `is_alias` is
    /// whether it has been stored under the very name that is read from it.
    fn field_of_a_value(
        &self,
        traced: &Traced,
        used: &Use,
        is_alias: impl Fn() -> bool,
    ) -> Option<(ReadId, Explanation)> {
        let (Source::Part { name, .. }, Access::Read { read: Some(id), may_be_other: false }) =
            (&traced.source, used.access)
        else {
            return None;
        };
        let read = &self.log.reads[id];
        if used.of_item || read.has_fallback {
            return None;
        }
        let was_stored = read.holder.is_some() || read.holder_path().ends_with("[*]");
        let level = was_stored.then(|| level_by_name(name, &read.name, is_alias)).flatten();
        let explanation = match level {
            Some(level) => {
                self.plain(read, &format!("itself the value of a `{name}` field"), level)
            }
            None => self.plain_elsewhere(traced, id)?,
        };
        Some((id, explanation))
    }

    /// Before any code looked into it, another job took it for a plain value.
    fn plain_elsewhere(&self, traced: &Traced, id: ReadId) -> Option<Explanation> {
        let first = *traced.plain_reads.first()?;
        let (read, plain) = (&self.log.reads[id], &self.log.reads[first]);
        let looked_into = &traced.uses[0];
        if looked_into.read()? < first || looked_into.site.unit == plain.site.unit {
            return None;
        }
        let (step, holder) = (self.step(plain.site.unit), read.holder_path());
        let fault = format!("but `{step}` takes `{holder}` for a plain value");
        let label = format!("`{step}` takes it for a number or a text here");
        let explanation =
            Explanation::likely(DriftKind::Field, fault).relate([(plain.site, label)]);
        Some(explanation.help(format!("read `{holder}` itself")))
    }

    /// The other way round: one job looks into a field of outside data, and a later one computes with it.
    fn records_taken_for_values(&self) -> impl Iterator<Item = (&'a Read, Explanation)> {
        let parts = self.log.traced.iter().filter(|it| matches!(it.source, Source::Part { .. }));
        parts.filter_map(|traced| {
            let (used, &first) = (traced.uses.first()?, traced.plain_reads.first()?);
            let read = &self.log.reads[first];
            let is_earlier = used.read().is_none_or(|it| it < first);
            let knows_both = || traced.uses.iter().any(|it| it.site.unit == read.site.unit);
            (is_earlier && !used.of_item && !read.type_tested && !knows_both()).then(|| {
                let label = format!(
                    "`{}` takes it to have `{}` here",
                    self.step(used.site.unit),
                    used.name
                );
                (read, not_plain(read, (used.site, label)))
            })
        })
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

/// How surely a field that was `stored` from outside data has no field `read`.
fn level_by_name(stored: &str, read: &str, is_alias: impl Fn() -> bool) -> Option<Level> {
    let (own, other) = (Words::of(stored), Words::of(read));
    let is_again = stored == read;
    if (own.is_an_id() && other.is_an_id()) || (is_again && own.sounds_plain()) {
        return Some(Level::Certain);
    }
    // Replies do nest a `data` in a `data`, and a `code` in a `code`.
    let is_repeated = match names::is_commonplace(read) {
        true => own.ends_in(&other) && (read == "name" || !stored.eq_ignore_ascii_case(read)),
        false => is_again || own.ends_in(&other) || is_alias(),
    };
    (own.sounds_like_a_value()
        || (is_repeated && !own.is_plural())
        || (is_again && !names::is_commonplace(read)))
    .then_some(Level::Likely)
}

fn not_plain(read: &Read, shown: (Site, String)) -> Explanation {
    Explanation::likely(DriftKind::Field, "which is a record, and uses it as a number or a text")
        .relate([shown])
        .help(format!("read one of the fields of `{}`", read.path))
}
