//! The paths that could be written in a condition, a header, a `dir` or an argument.

use preflow_prompt::editor::{Offer, OfferKind};

use super::{Purpose, Site, spell};
use crate::model::{Domain, Ty};

/// How far into a struct a value of the right kind is looked for. Types may recurse.
const MAX_DEPTH: usize = 4;

impl<'a> Site<'a> {
    /// Each name that a path may start with, and its type. A task has only its own reads.
    fn roots(&self) -> Vec<(String, Ty)> {
        let mut roots = Vec::new();
        for slot in self.visible() {
            let (name, is_read) =
                (slot.name.to_string(), |it: &String| self.cursor.reads.contains(it));
            let rounds = Ty::List(Box::new(slot.ty.clone()));
            let forms =
                [(format!("prev.{name}"), slot.ty.clone()), (format!("rounds.{name}"), rounds)];
            roots.extend(
                (self.cursor.task.is_none() || is_read(&name)).then(|| (name, slot.ty.clone())),
            );
            roots.extend(forms.into_iter().filter(|(name, _)| is_read(name)));
        }
        roots.extend(self.settings().map(|slot| (spell(slot), slot.ty.clone())));
        roots
    }

    fn fields(&self, ty: &Ty) -> impl Iterator<Item = (String, Ty)> + use<'a> {
        let fields = match *ty.present() {
            Ty::Declared(id, _) => self.flow.types[id].fields.as_slice(),
            _ => &[],
        };
        fields.iter().map(|field| (field.name.to_string(), field.ty.clone()))
    }

    fn type_at(&self, path: &[String]) -> Option<Ty> {
        let starts = |(name, ty): (String, Ty)| {
            let (root, fields) = path.split_at_checked(name.split('.').count())?;
            (root.join(".") == name).then_some((ty, fields))
        };
        let (ty, fields) = self.roots().into_iter().find_map(starts)?;
        fields
            .iter()
            .try_fold(ty, |ty, field| Some(self.fields(&ty).find(|(name, _)| name == field)?.1))
    }

    pub(super) fn values(&self, purpose: Purpose, before: &[String]) -> Vec<Offer> {
        let (owner, prefix) =
            (self.type_at(before), String::from_iter(before.iter().map(|it| format!("{it}."))));
        let member = |(name, ty): (String, Ty)| Some((name.strip_prefix(&prefix)?.to_owned(), ty));
        let (kind, names): (_, Vec<_>) = match &owner {
            Some(owner) => (OfferKind::Field, self.fields(owner).collect()),
            None if purpose == Purpose::Bound => {
                let settings = self.settings().filter(|slot| !slot.origin.is_optional());
                (
                    OfferKind::Value,
                    settings.map(|it| (spell(it), it.ty.clone())).filter_map(member).collect(),
                )
            }
            None => (OfferKind::Value, self.roots().into_iter().filter_map(member).collect()),
        };
        let words: &[_] = match owner.as_ref().map(Ty::present) {
            _ if purpose != Purpose::Test => &[],
            Some(Ty::List(_) | Ty::Map(..)) => &["is_empty()", "len()"],
            Some(Ty::Text) => &["is_empty()"],
            _ if before.is_empty() => &["has", "matches!"],
            _ => &[],
        };
        (names.into_iter().filter(|(_, ty)| self.serves(ty, purpose, MAX_DEPTH)))
            .map(|(name, ty)| Offer::new(name, kind, ty.to_string()))
            .chain(words.iter().map(|&word| Offer::new(word, OfferKind::Keyword, "")))
            .collect()
    }

    /// Whether a value of this type will do, or has a part that will.
    fn serves(&self, ty: &Ty, purpose: Purpose, depth: usize) -> bool {
        match (purpose, ty.present()) {
            (Purpose::Bound, ty) => {
                matches!(Domain::of(ty), Some(Domain::Integer { signed: false, .. }))
            }
            (Purpose::Test | Purpose::Any, _)
            | (Purpose::List, Ty::List(_))
            | (Purpose::Folder, Ty::Text | Ty::Outside(..)) => true,
            _ => depth > 0 && self.fields(ty).any(|(_, ty)| self.serves(&ty, purpose, depth - 1)),
        }
    }

    pub(super) fn compared(&self, path: &[String]) -> Vec<Offer> {
        let Some(&Ty::Declared(id, _)) = self.type_at(path).as_ref().map(Ty::present) else {
            return self.values(Purpose::Any, &[]);
        };
        let declared = &self.flow.types[id];
        let offer = |name: String| Offer::new(name, OfferKind::Variant, &declared.name.text);
        declared.variants.iter().map(|variant| offer(variant.name.to_string())).collect()
    }
}
