//! The names that would pass the checker at one place in a template.

use super::known::Known;
use super::notes::Target;
use super::resolve::Resolved;
use super::scope::Scope;
use super::tag::spell_field;
use crate::Type;

/// How far into a struct a list is looked for. Types may recurse.
const MAX_LIST_DEPTH: usize = 4;

/// Something that may be written at the cursor.
#[derive(Clone, Debug)]
pub struct Offer {
    /// The text.
    pub label: String,
    /// What it is.
    pub kind: OfferKind,
    /// Its type, or a phrase on what it does.
    pub detail: String,
    /// What it would name, and in the prompt of which task.
    pub target: Option<(Target, Option<String>)>,
}

/// What an [`Offer`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OfferKind {
    /// An input, trait, flag, key or item.
    Value,
    /// A field, or a key of the frontmatter.
    Field,
    /// A variant, or one of a fixed set of values.
    Variant,
    /// A prompt or a partial.
    File,
    /// A task or a tool.
    Function,
    /// A type.
    Type,
    /// A word of the language.
    Keyword,
}

impl Offer {
    /// One that names nothing in the flow.
    pub fn new(label: impl Into<String>, kind: OfferKind, detail: impl Into<String>) -> Self {
        Self { label: label.into(), kind, detail: detail.into(), target: None }
    }
}

/// What the tag that is being typed needs next.
#[derive(Clone)]
pub(crate) enum Wanted {
    /// A name, or what follows these segments and a dot.
    Value(Purpose, Vec<String>),
    /// A variant to compare the first segments with, other than those given.
    Variant(Vec<String>, Vec<String>),
    Partial,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    Print,
    Test,
    Loop,
}

/// A place in a template, as the checker sees it.
pub(super) struct Site<'c, 'a> {
    pub(super) scope: &'c Scope<'a>,
    pub(super) known: &'c Known,
    pub(super) items: &'c [&'a Type],
}

impl<'a> Site<'_, 'a> {
    /// What the last of `segments` names.
    pub(super) fn look_up(&self, segments: &[String]) -> Option<(Target, Resolved<'a>)> {
        let resolved = self.scope.resolve(segments, self.items).ok()?;
        let (last, before) = segments.split_last()?;
        let owner = match before {
            _ if resolved.place.steps.is_empty() => None,
            [] => self.scope.this,
            _ => Some(self.scope.resolve(before, self.items).ok()?.ty),
        };
        let target = match owner {
            Some(owner) => Target::Field(self.scope.interface.type_name(owner), last.clone()),
            None => Target::Value(segments.join(".")),
        };
        Some((target, resolved))
    }

    pub(super) fn offers(&self, wanted: &Wanted, partials: &[&str]) -> Vec<Offer> {
        match wanted {
            Wanted::Value(purpose, before) => self.values(*purpose, before),
            Wanted::Variant(subject, given) => self.variants(subject, given),
            Wanted::Partial => Vec::from_iter(partials.iter().map(|&name| {
                self.offer(name, OfferKind::File, String::new(), Target::Partial(name.to_owned()))
            })),
        }
    }

    fn offer(&self, label: &str, kind: OfferKind, detail: String, target: Target) -> Offer {
        let target = Some((target, self.scope.task.map(str::to_owned)));
        Offer { target, ..Offer::new(label, kind, detail) }
    }

    fn values(&self, purpose: Purpose, before: &[String]) -> Vec<Offer> {
        let offer = |(label, added): (String, Vec<String>)| {
            let (target, resolved) = self.look_up(&[before, &added].concat())?;
            let is_sure = self.known.gap(&resolved).is_none();
            let suits = match purpose {
                Purpose::Print => is_sure && !matches!(resolved.ty, Type::Secret),
                Purpose::Test => true,
                Purpose::Loop => self.holds_list(resolved.ty, MAX_LIST_DEPTH),
            };
            let ty = self.scope.interface.type_name(resolved.ty);
            let detail = if is_sure { ty } else { format!("{ty}, may be absent") };
            let is_field = matches!(target, Target::Field(..));
            let kind = if is_field { OfferKind::Field } else { OfferKind::Value };
            suits.then(|| self.offer(&label, kind, detail, target))
        };
        self.continuations(before).into_iter().filter_map(offer).collect()
    }

    /// Each text that may follow `before`, with the segments that it adds.
    fn continuations(&self, before: &[String]) -> Vec<(String, Vec<String>)> {
        let named = |name: &str| (name.to_owned(), name.split('.').map(str::to_owned).collect());
        if before.is_empty() {
            let of_loops = ["this", "@index", "@first", "@last"];
            return of_loops.into_iter().chain(self.scope.names()).map(named).collect();
        }
        match (self.scope.resolve(before, self.items), before) {
            (Ok(owner), _) => Vec::from_iter(
                owner.ty.fields().iter().map(|(name, _)| (spell_field(name), vec![name.clone()])),
            ),
            (Err(_), [group]) => (self.scope.names())
                .filter_map(|name| name.strip_prefix(group.as_str())?.strip_prefix('.'))
                .map(named)
                .collect(),
            (Err(_), _) => Vec::new(),
        }
    }

    fn holds_list(&self, ty: &Type, depth: usize) -> bool {
        let interface = self.scope.interface;
        let mut fields = ty.fields().iter().map(|(_, id)| interface.unwrapped(interface.ty(*id)).0);
        matches!(ty, Type::List(_)) || depth > 0 && fields.any(|ty| self.holds_list(ty, depth - 1))
    }

    fn variants(&self, subject: &[String], given: &[String]) -> Vec<Offer> {
        let Ok(Resolved { place, ty, .. }) = self.scope.resolve(subject, self.items) else {
            return Vec::new();
        };
        let name = self.scope.interface.type_name(ty);
        let is_open = |(rust, json): &&(String, String)| {
            !given.iter().any(|it| it == rust || it == json)
                && !self.known.is_not(&place, place.steps.len(), json)
        };
        let offer = |(rust, _): &(String, String)| {
            let target = Target::Variant(name.clone(), rust.clone());
            self.offer(rust, OfferKind::Variant, name.clone(), target)
        };
        ty.variants().iter().filter(is_open).map(offer).collect()
    }
}
