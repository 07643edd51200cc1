//! What an editor asks about prompts. Every answer comes from a run of the checker itself.
//!
//! Offsets count bytes of a file's [normalized](normalize) text.

mod header;
mod typed;

use std::borrow::Cow;

pub use self::header::key_at;
use self::typed::{Need, Typed};
use crate::set::{PARTIALS, Slot, check};
use crate::source::Source;
use crate::template::{CURSOR, Literal, Notes, Wanted, open_blocks};
pub use crate::template::{Offer, OfferKind, Target, Use, spell_field};
use crate::{Diagnostic, File, Frame, Interface, Template};

/// A file's text as the checker sees it: with no byte order mark, and with `\n` line ends.
pub fn normalize(text: &str) -> Cow<'_, str> {
    Source::new("", text).text
}

/// All the files of one program.
#[derive(Clone, Copy)]
pub struct Prompts<'a> {
    /// What they are checked against.
    pub interface: &'a Interface,
    /// Its own.
    pub files: &'a [File],
    /// The partials that it shares with other programs.
    pub shared: &'a [File],
    /// Those that replace some of the others.
    pub overrides: &'a [File],
}

/// What may be written at a cursor.
#[derive(Default)]
pub struct Completion {
    /// Where the word starts that an offer replaces.
    pub start: usize,
    /// The offers.
    pub offers: Vec<Offer>,
}

impl<'a> Prompts<'a> {
    /// Every error and warning.
    pub fn faults(self) -> Vec<Diagnostic> {
        check(self.interface, self.files, self.shared, self.overrides, None).diagnostics
    }

    /// Every name that the checker can make out.
    pub fn uses(self) -> Vec<Use> {
        let notes = Notes::default();
        check(self.interface, self.files, self.shared, self.overrides, Some(&notes));
        notes.uses.into_inner()
    }

    /// The name at `offset` of the file at `path`, once for each prompt that has the file.
    pub fn uses_at(self, path: &str, offset: usize) -> Vec<Use> {
        let here = |mut uses: Vec<Use>| {
            uses.retain(|it| it.path == path && (it.span.start..=it.span.end).contains(&offset));
            uses
        };
        // A block that is not closed yet hides the whole file, so it is tried again as far as the tag.
        let cut_short = || {
            let ((file, base), notes) = (self.find(path)?, Notes::default());
            let text = normalize(&file.text);
            let text = &text[..offset + text.get(offset..)?.find("}}")? + 2];
            let start = File { text: text.to_owned().into(), ..file.clone() };
            let (source, body, literal) =
                Slot::of(&start, base).open(&mut Vec::new())?.into_template();
            let text = format!("{text}{}", ends(&open_blocks(source, body, &literal)?));
            self.check_with(&File { text: text.into(), ..start }, &notes);
            Some(here(notes.uses.into_inner()))
        };
        Some(here(self.uses()))
            .filter(|uses| !uses.is_empty())
            .or_else(cut_short)
            .unwrap_or_default()
    }

    /// The file at `path`, and the one that it overrides.
    fn find(self, path: &str) -> Option<(&'a File, Option<&'a File>)> {
        let is_it = |file: &&File| file.path == path;
        let Some(file) = self.overrides.iter().find(is_it) else {
            return Some((self.files.iter().chain(self.shared).find(is_it)?, None));
        };
        let name = File::canonical_name(&file.name);
        Some((file, self.files.iter().find(|it| File::canonical_name(&it.name) == name)))
    }

    /// What may be written at `offset` of the file at `path`. Whatever follows the offset plays no part.
    pub fn complete(self, path: &str, offset: usize) -> Option<Completion> {
        let (file, base) = self.find(path)?;
        let text = normalize(&file.text);
        if let Some(completion) = header::complete(self.interface, file, base, &text, offset) {
            return Some(completion);
        }
        let typed = Typed::at_end_of(text.get(..offset)?)?;
        let before = File { text: text[..typed.tag].to_owned().into(), ..file.clone() };
        let template = Slot::of(&before, base).open(&mut Vec::new()).map(|it| it.into_template());
        if matches!(template, Some((_, _, Literal::All))) {
            return None;
        }
        let open = template.and_then(|(text, start, literal)| open_blocks(text, start, &literal));
        Some(answer(&before.text, typed, open, |text, notes| {
            self.check_with(&File { text: text.into(), ..file.clone() }, notes);
        }))
    }

    /// Checks the program with `changed` in the place of the file at its path.
    fn check_with(self, changed: &File, notes: &Notes) {
        let swap = |file: &File| if file.path == changed.path { changed } else { file }.clone();
        let [files, shared, mut overrides] = [self.files, self.shared, self.overrides]
            .map(|all| Vec::from_iter(all.iter().map(swap)));
        check(self.interface, &files, &shared, &overrides, Some(notes));
        // A partial that nothing includes yet can count on what every prompt sees.
        let unused = changed.name.strip_prefix(PARTIALS).filter(|_| notes.is_unanswered());
        if let Some(name) = unused {
            let (frame, text) = (Frame::Task.name().to_owned(), format!("{{{{> {name}}}}}"));
            overrides.insert(0, File { name: frame, path: String::new(), text: text.into() });
            check(self.interface, &files, &shared, &overrides, Some(notes));
            for offers in notes.offers.borrow_mut().iter_mut() {
                offers.retain(|offer| !offer.label.starts_with("task."));
            }
        }
    }
}

/// Every name in the `confirm` or `ask` of the task at this position.
pub fn inline_uses(interface: &Interface, task: usize, text: &str) -> Vec<Use> {
    let notes = Notes::default();
    drop(Template::inline_noting(interface, task, text, Some(&notes)));
    notes.uses.into_inner()
}

/// What may follow `text` in the `confirm` or `ask` of the task at this position.
pub fn complete_inline(interface: &Interface, task: usize, text: &str) -> Option<Completion> {
    let typed = Typed::at_end_of(text)?;
    let before = &text[..typed.tag];
    let open = open_blocks(Source::new("", before), 0, &Literal::default());
    Some(answer(before, typed, open, |text, notes| {
        drop(Template::inline_noting(interface, task, &text, Some(notes)));
    }))
}

/// Has `check` look at the text `before` a tag, made whole by a cursor and by the ends of the `open` blocks.
fn answer(
    before: &str,
    Typed { word, need, is_else, .. }: Typed,
    open: Option<Vec<&str>>,
    check: impl Fn(String, &Notes),
) -> Completion {
    let keyword = |word: &str| Offer::new(word, OfferKind::Keyword, "");
    let names = |wanted: Wanted| {
        let (notes, cursor) = (Notes::wanting(wanted), format!("{{{{{CURSOR}}}}}"));
        if let Some(open) = &open {
            let otherwise = if is_else { "{{else}}" } else { "" };
            check(format!("{before}{otherwise}{cursor}{}", ends(open)), &notes);
        }
        // A fault further up keeps the checker from the cursor. What holds at the top holds there too.
        if notes.is_unanswered() {
            check(cursor, &notes);
        }
        notes.offers.into_inner().unwrap_or_default()
    };
    let innermost = open.iter().flatten().last().copied();
    let offers = match need {
        Need::Names(wanted) => names(wanted),
        Need::Start(wanted) => {
            names(wanted).into_iter().chain(innermost.map(|_| keyword("else"))).collect()
        }
        Need::Block => ["if", "unless", "each"].map(keyword).into(),
        Need::ElseIf => Vec::from_iter(innermost.filter(|&it| it != "each").map(|_| keyword("if"))),
        Need::End => Vec::from_iter(innermost.map(keyword)),
    };
    Completion { start: word, offers }
}

/// The tags that close the `open` blocks.
fn ends(open: &[&str]) -> String {
    open.iter().rev().map(|kind| format!("{{{{/{kind}}}}}")).collect()
}
