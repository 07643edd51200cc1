//! Follows a placeholder's name and fields through the types, and explains those that lead nowhere.

use std::ops::Range;

use super::op::{Place, Root, Step};
use super::scope::Scope;
use super::tag::spell_field;
use crate::diagnostic::{clip, listing};
use crate::nearest::is_typo;
use crate::{Code, Type, nearest};

static NUMBER: Type = Type::Number;
static BOOL: Type = Type::Bool;

/// What CI expressions start with. `steps` is one of these before it is a typo of a key called `step`.
const CI_CONTEXTS: &[&str] = &[
    "env",
    "github",
    "inputs",
    "job",
    "jobs",
    "matrix",
    "needs",
    "parameters",
    "runner",
    "secrets",
    "steps",
    "strategy",
    "variables",
    "vars",
];

pub(super) struct Resolved<'a> {
    pub(super) place: Place,
    /// Its type when it is present.
    pub(super) ty: &'a Type,
    /// Each point on the way at which it may be absent.
    pub(super) gaps: Vec<Gap<'a>>,
}

pub(super) struct Gap<'a> {
    pub(super) segments: usize,
    pub(super) steps: usize,
    /// The enum, if the last of those steps is to a field that only some of its variants have.
    pub(super) within: Option<&'a Type>,
}

pub(super) struct Unresolved {
    pub(super) code: Code,
    pub(super) label: String,
    pub(super) help: Option<String>,
    pub(super) remedy: Option<Remedy>,
}

pub(super) enum Remedy {
    /// Write this in place of those segments.
    Respell(Range<usize>, String),
    /// Add this to the task's reads.
    Read(String),
}

impl Unresolved {
    fn unknown(label: String) -> Self {
        Unresolved { code: Code::UnknownName, label, help: None, remedy: None }
    }

    fn respelt(self, segments: Range<usize>, meant: Option<impl Into<String>>) -> Self {
        Self { remedy: meant.map(|meant| Remedy::Respell(segments, meant.into())), ..self }
    }
}

impl<'a> Scope<'a> {
    /// `items` holds the item type of each `#each` around the tag, outermost first.
    pub(super) fn resolve(
        &self,
        segments: &[String],
        items: &[&'a Type],
    ) -> Result<Resolved<'a>, Unresolved> {
        let at = |root| Place { root, steps: Vec::new() };
        let (mut place, mut ty, mut optional, mut used) = match (segments[0].as_str(), items.last())
        {
            ("this", Some(item)) => (at(Root::Item(items.len())), *item, false, 1),
            ("this", None) if let Some(this) = self.this => (at(Root::Argument(0)), this, false, 1),
            ("@index", Some(_)) => (at(Root::Index), &NUMBER, false, 1),
            ("@first", Some(_)) => (at(Root::First), &BOOL, false, 1),
            ("@last", Some(_)) => (at(Root::Last), &BOOL, false, 1),
            _ => match self.find(segments) {
                Some((binding, used)) => {
                    (binding.place.clone(), binding.ty, binding.optional, used)
                }
                None => return Err(self.unknown_name(segments, items.last().copied())),
            },
        };
        let mut gaps = Vec::new();
        loop {
            let (inner, wrapped) = self.interface.unwrapped(ty);
            if optional || wrapped {
                gaps.push(Gap { segments: used, steps: place.steps.len(), within: None });
            }
            let Some(field) = segments.get(used) else {
                return Ok(Resolved { place, ty: inner, gaps });
            };
            let (step, field_ty) = self.field(inner, field, &segments[..used])?;
            place.steps.push(step);
            (ty, optional, used) = (field_ty, false, used + 1);
            if inner.cases(field).iter().any(|&(_, has)| !has) {
                gaps.push(Gap { segments: used, steps: place.steps.len(), within: Some(inner) });
            }
        }
    }

    fn field(
        &self,
        ty: &Type,
        field: &str,
        path: &[String],
    ) -> Result<(Step, &'a Type), Unresolved> {
        let (at, path) = (path.len(), || clip(&path.join(".")));
        if let Some((_, id)) = ty.fields().iter().find(|(name, _)| name == field) {
            return Ok((Step { view: ty.view(), field: field.into() }, self.interface.ty(*id)));
        }
        let names = ty.fields().iter().map(|(name, _)| name.as_str());
        let label = match ty {
            Type::Enum { variants, data: Some(data), .. } if data.tag == field => {
                let example = variants.first().map_or("Variant", |(rust, _)| rust);
                format!(
                    "that is its tag; test the variant with `{{{{#if {} == {example}}}}}`",
                    path()
                )
            }
            Type::Struct { name, .. } | Type::Enum { name, data: Some(_), .. } => {
                let meant = nearest(field, names.clone());
                let label = format!("`{name}` has {}{}", listing(names), suggestion(meant));
                return Err(Unresolved::unknown(label).respelt(at..at + 1, meant.map(spell_field)));
            }
            Type::List(_) => {
                format!("`{0}` is a list; reach its items with `{{{{#each {0}}}}}`", path())
            }
            Type::Map(_) => {
                format!("`{}` is a map, whose keys the build cannot know; print it whole", path())
            }
            Type::Opaque(name)
                if let Some(meant) = self.declared().find(|own| is_typo(name, own)) =>
            {
                format!("the flow declares no `{name}`; did you mean the type `{meant}`?")
            }
            Type::Opaque(name) => {
                format!(
                    "`{name}` is declared outside the flow; restate it with `extern struct` to use its fields"
                )
            }
            _ => {
                format!("`{}` is a `{}`, which has no fields", path(), self.interface.type_name(ty))
            }
        };
        Err(Unresolved::unknown(label))
    }

    fn declared(&self) -> impl Iterator<Item = &'a str> {
        self.interface.types.iter().filter_map(|ty| match ty {
            Type::Struct { name, .. } => Some(name.as_str()),
            _ => None,
        })
    }

    fn unknown_name(&self, segments: &[String], item: Option<&'a Type>) -> Unresolved {
        let head = segments[0].as_str();
        if head == "this" || head.starts_with('@') {
            return Unresolved::unknown(
                "`this`, `@index`, `@first` and `@last` exist inside an `#each`".to_owned(),
            );
        }
        if let Some(item) = item.map(|item| self.interface.unwrapped(item).0)
            && item.fields().iter().any(|(name, _)| name == head)
        {
            return Unresolved::unknown(format!("a field of the item is written `this.{head}`"))
                .respelt(0..1, Some(format!("this.{head}")));
        }
        if let Some(unread) = self.unread_untrusted(segments).or_else(|| self.unread_key(segments))
        {
            return unread;
        }
        let members = self.names().filter_map(|name| name.strip_prefix(head)?.strip_prefix('.'));
        if members.clone().next().is_some() {
            let meant = segments.get(1).and_then(|member| nearest(member, members.clone()));
            let label = format!("`{head}` has {}{}", listing(members), suggestion(meant));
            return Unresolved::unknown(label).respelt(1..2, meant);
        }
        let grouped = self
            .names()
            .find(|name| name.split_once('.').is_some_and(|(_, member)| member == head));
        let misspelt = || {
            self.names().find(|name| segments.len() > 1 && is_typo(&segments[..2].join("."), name))
        };
        let meant = (grouped.map(|name| (name, 1)))
            .or_else(|| misspelt().map(|name| (name, name.split('.').count())))
            .or_else(|| nearest(head, self.names()).map(|name| (name, 1)));
        match meant {
            Some((name, length)) => Unresolved::unknown(format!("did you mean `{name}`?"))
                .respelt(0..length, Some(name)),
            None => {
                Unresolved::unknown(format!("the {} can use {}", self.title, listing(self.names())))
            }
        }
    }

    fn unread_untrusted(&self, segments: &[String]) -> Option<Unresolved> {
        let mut untrusted = self.interface.untrusted.iter().filter(|_| self.this.is_none());
        let name = untrusted
            .find(|name| name.split('.').eq(segments.iter().take(name.split('.').count())))?;
        let help = match self.task {
            Some(task) => {
                format!("add it to the task's reads: `task {}({name})`", task.replace('-', "_"))
            }
            None => "a frame goes to every task; print it in the prompt of a task that reads it"
                .to_owned(),
        };
        let label = format!("`{name}` is untrusted, so only a task that reads it gets it");
        let remedy = Some(Remedy::Read(name.clone()));
        Some(Unresolved { code: Code::UnreadUntrusted, label, help: Some(help), remedy })
    }

    fn unread_key(&self, segments: &[String]) -> Option<Unresolved> {
        let (key, read) = match segments {
            [word, key, ..]
                if word == "prev" || word == "rounds" && self.interface.keys.contains(key) =>
            {
                (key, format!("{word} {key}"))
            }
            _ => (&segments[0], segments[0].clone()),
        };
        if self.this.is_some() || !self.interface.keys.contains(key) {
            return None;
        }
        let (label, help, remedy) = match self.task {
            Some(task) if self.names().any(|name| name.strip_prefix("prev.") == Some(&read)) => (
                format!("`{task}` reads `{key}` only from the round before"),
                format!("write `prev.{key}`"),
                Some(Remedy::Respell(0..1, format!("prev.{key}"))),
            ),
            Some(task) if self.names().any(|name| name.strip_prefix("rounds.") == Some(&read)) => (
                format!("`{task}` reads only the list of the rounds of `{key}`"),
                format!("write `rounds.{key}`"),
                Some(Remedy::Respell(0..1, format!("rounds.{key}"))),
            ),
            Some(task) => (
                format!("`{task}` doesn't read `{read}`"),
                format!("add it to the task's reads: `task {}({read})`", task.replace('-', "_")),
                Some(Remedy::Read(read)),
            ),
            None => (
                "a frame serves every task, so it sees no keys".to_owned(),
                "use it in a task's prompt".to_owned(),
                None,
            ),
        };
        Some(Unresolved { code: Code::UnreadKey, label, help: Some(help), remedy })
    }

    /// Whether a `${{` that starts with `head` was meant as a tag.
    pub(super) fn claims(&self, head: &str, in_each: bool) -> bool {
        let own = self.names().map(|name| name.split('.').next().unwrap_or(name));
        let mut own = own.chain((in_each || self.this.is_some()).then_some("this"));
        if CI_CONTEXTS.contains(&head) {
            own.any(|name| name == head)
        } else {
            own.any(|name| is_typo(head, name))
        }
    }
}

/// "; did you mean `x`?", or nothing.
pub(super) fn suggestion(meant: Option<&str>) -> String {
    meant.map(|meant| format!("; did you mean `{meant}`?")).unwrap_or_default()
}
