//! Field drift: the key is there, and what it holds has no such field.

use rustc_hash::FxHashSet;

use super::{DriftFinder, Explanation, Verdict, names};
use crate::workflow_check::analysis::{DriftKind, Level};
use crate::workflow_check::render::enumerate;
use crate::workflow_check::trace::{Field, Kind, ObjectId, Outcome, Read};

/// No more fields than this are searched for the one that was meant.
const MAX_CANDIDATES: usize = 200;

impl<'a> DriftFinder<'a> {
    pub(super) fn missing_fields(&self) -> Vec<(&'a Read, Verdict)> {
        if !self.reads.iter().any(|read| matches!(read.outcome, Outcome::NoField(_))) {
            return Vec::new();
        }
        let found = self.reads.iter().filter(|read| matches!(read.outcome, Outcome::Found(_)));
        let found: FxHashSet<&str> = found.map(|read| &*read.path).collect();
        let missing = self.reads.iter().filter_map(|&read| match &read.outcome {
            Outcome::NoField(objects)
                if !read.has_alternative && !self.is_filled_in(read, objects) =>
            {
                Some((read, Verdict::Drift(self.explain_field(read, objects, &found))))
            }
            _ => None,
        });
        missing.collect()
    }

    /// Whether the same operation goes on to write the field, as `row.tags ??= []` does.
    fn is_filled_in(&self, read: &Read, objects: &[ObjectId]) -> bool {
        let writes = objects.iter().filter_map(|&id| self.heap[id].fields.get(&read.name)?.written);
        writes.into_iter().any(|write| {
            write.site.unit == read.site.unit
                && (read.guarded || Some(write.operation) == read.operation)
        })
    }

    fn explain_field(
        &self,
        read: &Read,
        objects: &[ObjectId],
        found: &FxHashSet<&str>,
    ) -> Explanation {
        let holder = read.holder_path();
        let fields = self.fields_of(read, objects);
        let mut names: Vec<&str> = fields.iter().map(|&(name, _)| name).collect();
        let mut seen = FxHashSet::default();
        names.retain(|name| seen.insert(*name));
        let unread: Vec<&str> = names
            .iter()
            .copied()
            .filter(|name| !found.contains(&*format!("{holder}.{name}")))
            .collect();
        let nearest =
            names::closest(&read.name, &unread).or_else(|| names::closest(&read.name, &names));
        let shown = fields.iter().find(|&&(name, _)| nearest.is_none_or(|nearest| nearest == name));
        let related = shown.and_then(|&(name, field)| {
            let write = field.written?;
            let built = || (write.site, format!("`{}` builds it here", self.step(write.site.unit)));
            Some(if nearest.is_some() { self.writing(write, name) } else { built() })
        });
        let fault = match objects.iter().all(|&id| self.heap[id].kind == Kind::List) {
            true => format!("but `{holder}` is a list"),
            false => format!("but `{holder}` has only {}", enumerate(&names)),
        };
        // The other side of its `||` may well be there.
        let level = if read.has_fallback { Level::Likely } else { Level::Certain };
        let explanation =
            Explanation { level, ..Explanation::certain(DriftKind::Field, fault) }.relate(related);
        match nearest {
            Some(name) => explanation.suggest(name, name),
            None => explanation,
        }
    }

    /// The other fields of `objects`, in the order in which they were written.
    fn fields_of(&self, read: &Read, objects: &[ObjectId]) -> Vec<(&'a str, &'a Field)> {
        let all = objects.iter().flat_map(|&id| self.heap[id].fields.iter()).take(MAX_CANDIDATES);
        let mut fields: Vec<_> =
            all.filter(|(name, _)| **name != read.name).map(|(name, it)| (&**name, it)).collect();
        fields.sort_by_key(|(_, field)| field.written.map(|write| self.position(write.site)));
        fields
    }
}
