//! Field drift: the key is there, and what it holds has no such field.

use std::collections::HashSet;

use super::{DriftFinder, Explanation, Verdict, names};
use crate::workflow_check::analysis::DriftKind;
use crate::workflow_check::render::enumerate;
use crate::workflow_check::trace::{Field, Kind, ObjectId, Outcome, Read};

/// No more fields than this are searched for the one that was meant.
const MAX_CANDIDATES: usize = 200;

impl<'a> DriftFinder<'a> {
    pub(super) fn missing_fields(&self) -> Vec<(&'a Read, Verdict)> {
        let found = self.reads.iter().filter(|read| matches!(read.outcome, Outcome::Found(_)));
        let found: HashSet<&str> = found.map(|read| &*read.path).collect();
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
        found: &HashSet<&str>,
    ) -> Explanation {
        let holder =
            read.path.strip_suffix(&*read.name).map_or(&*read.path, |it| it.trim_end_matches('.'));
        let fields = self.fields_of(read, objects);
        let mut names: Vec<&str> = fields.iter().map(|&(name, _)| name).collect();
        let mut seen = HashSet::new();
        names.retain(|name| seen.insert(*name));
        let unread: Vec<&str> = names
            .iter()
            .copied()
            .filter(|name| !found.contains(&*format!("{holder}.{name}")))
            .collect();
        let nearest = (names::closest(&read.name, &unread))
            .or_else(|| names::closest(&read.name, &names))
            .or_else(|| unread.first().copied().filter(|_| unread.len() == 1));
        let shown = fields.iter().find(|&&(name, _)| nearest.is_none_or(|nearest| nearest == name));
        let related = shown.and_then(|&(name, field)| {
            let site = field.written?.site;
            Some((site, format!("`{}` writes `{name}` here", self.step(site.unit))))
        });
        let is_list = objects.iter().all(|&id| self.heap[id].kind == Kind::List);
        Explanation {
            kind: DriftKind::Field,
            fault: match is_list {
                true => format!("but `{holder}` is a list"),
                false => format!("but `{holder}` has only {}", enumerate(&names)),
            },
            nearest: nearest.map(Into::into),
            help: nearest.map(|name| format!("did you mean `{name}`?")),
            related: related.into_iter().collect(),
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
