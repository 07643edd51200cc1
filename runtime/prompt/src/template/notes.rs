//! What the checker writes down for an editor: what each name stands for, and what may be written at the cursor.

use std::cell::RefCell;

use super::offers::{Offer, Site, Wanted};
use super::tag::locate;
use super::tree::Span;
use crate::source::Source;

/// The placeholder that stands in for the tag which is being typed.
pub(crate) const CURSOR: &str = "@cursor";

/// One name in a file. A file that several prompts include has a use for each of them.
#[derive(Clone, Debug)]
pub struct Use {
    /// The [`File::path`](crate::File::path) of the file.
    pub path: String,
    /// Where the name is. Of `flags.x` or `prev.x`, that is the `x`.
    pub span: Span,
    /// What it names.
    pub target: Target,
    /// The task whose prompt is or includes the file.
    pub task: Option<String>,
    /// For a value, its type, and whether it is sure to be there.
    pub value: Option<(String, bool)>,
}

/// What a name stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    /// An input, trait, flag or read, or a name that a frame or an `#each` gives, as a tag spells it.
    Value(String),
    /// A type, and its field as a tag spells it.
    Field(String, String),
    /// An enum, and its variant's Rust name.
    Variant(String, String),
    /// A partial, by its canonical name.
    Partial(String),
    /// A task that the frontmatter names, in kebab-case.
    Task(String),
}

/// Collects either every use, or the offers at the cursor.
#[derive(Default)]
pub(crate) struct Notes {
    pub(crate) uses: RefCell<Vec<Use>>,
    wanted: Option<Wanted>,
    /// What suits every prompt that has reached the cursor so far.
    pub(crate) offers: RefCell<Option<Vec<Offer>>>,
}

impl Notes {
    pub(crate) fn wanting(wanted: Wanted) -> Self {
        Self { wanted: Some(wanted), ..Self::default() }
    }

    /// Whether offers are wanted, and the checker has not come to the cursor.
    pub(crate) fn is_unanswered(&self) -> bool {
        self.wanted.is_some() && self.offers.borrow().is_none()
    }

    pub(crate) fn add(&self, path: &str, span: Span, target: Target) {
        let path = path.to_owned();
        self.uses.borrow_mut().push(Use { path, span, target, task: None, value: None });
    }

    /// Notes each name of the tag at `span`, as far as they lead anywhere.
    pub(super) fn add_tag(
        &self,
        site: &Site<'_, '_>,
        source: &Source<'_>,
        span: &Span,
        segments: &[String],
        variants: &[String],
    ) {
        if self.wanted.is_some() {
            return;
        }
        let words = locate(&source.text, span, segments.iter().chain(variants));
        let mut uses = self.uses.borrow_mut();
        let mut add = |at: usize, target, value| {
            let (path, task) = (source.path.to_owned(), site.scope.task.map(str::to_owned));
            uses.push(Use { path, span: words[at].clone(), target, task, value });
        };
        for length in 1..=segments.len() {
            if let Some((target, resolved)) = site.look_up(&segments[..length]) {
                let ty = site.scope.interface.type_name(resolved.ty);
                add(length - 1, target, Some((ty, site.known.gap(&resolved).is_none())));
            }
        }
        let Ok(subject) = site.scope.resolve(segments, site.items) else { return };
        for (at, variant) in variants.iter().enumerate() {
            if let Some((rust, _)) = subject.ty.variant(variant) {
                let name = site.scope.interface.type_name(subject.ty);
                add(segments.len() + at, Target::Variant(name, rust.clone()), None);
            }
        }
    }

    /// The checker has come to the cursor, where these `partials` could be included.
    pub(super) fn reach(&self, site: &Site<'_, '_>, partials: &[&str]) {
        let Some(wanted) = &self.wanted else { return };
        let here = site.offers(wanted, partials);
        let mut offers = self.offers.borrow_mut();
        match &mut *offers {
            Some(kept) => kept.retain(|offer| here.iter().any(|it| it.label == offer.label)),
            None => *offers = Some(here),
        }
    }
}
