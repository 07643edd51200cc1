//! The grammar of one tag.

use std::ops::Range;

/// The most fields that one placeholder may step through.
const MAX_SEGMENTS: usize = 64;

/// A name and the fields after it. It is never empty.
pub(super) type Segments = Vec<String>;

pub(super) enum Tag {
    Print(Segments),
    Open(BlockKind, Condition),
    Else,
    ElseIf(Condition),
    Close(BlockKind),
    Partial(String),
    Comment,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum BlockKind {
    If,
    Unless,
    Each,
}

impl BlockKind {
    pub(super) fn keyword(self) -> &'static str {
        match self {
            BlockKind::If => "if",
            BlockKind::Unless => "unless",
            BlockKind::Each => "each",
        }
    }
}

/// What follows a block's keyword. For `#each` it is the bare list.
pub(super) struct Condition {
    pub(super) subject: Segments,
    /// What follows `==` or `!=`, if anything does.
    pub(super) variants: Vec<String>,
    pub(super) negated: bool,
}

/// Reads the tag, other than a comment, whose `{{` stands just before `text`, and its length with the `}}`.
///
/// It never looks past another `{`, so trying every `{{` of a file takes linear time.
pub(super) fn read(text: &str) -> Option<(Tag, usize)> {
    let mut cursor = Cursor(text);
    let tag = cursor.tag()?;
    cursor.token("}}").then(|| (tag, text.len() - cursor.0.len()))
}

/// The name that `text`, the inside of a tag or of what looks like one, starts with.
pub(super) fn leading_name(text: &str) -> Option<&str> {
    let mut cursor = Cursor(text);
    cursor.skip_blanks();
    cursor.name()
}

/// Where each of `words` is in the tag at `span` of `text`. They are its segments and then its variants, or its partial.
pub(super) fn locate<'w>(
    text: &str,
    span: &Range<usize>,
    words: impl IntoIterator<Item = &'w String>,
) -> Vec<Range<usize>> {
    let mut cursor = Cursor(&text[span.start + 2..span.end]);
    if cursor.token("#") {
        cursor.block_kind();
    } else if leading_name(cursor.0) == Some("else") && !cursor.0.starts_with("else.") {
        cursor.eat("else");
        cursor.token("if");
    }
    let mut end = span.end - cursor.0.len();
    let find = |word: &String| {
        let start = end + text[end..span.end].find(word.as_str()).unwrap_or(0);
        end = span.end.min(start + word.len());
        start..end
    };
    words.into_iter().map(find).collect()
}

/// A field as a tag spells it after a dot.
pub fn spell_field(field: &str) -> String {
    if Cursor(field).name() == Some(field) { field.to_owned() } else { format!("[{field}]") }
}

/// The text of `segments` in a tag.
pub(super) fn spell(segments: &[String]) -> String {
    let fields = segments[1..].iter().map(|field| spell_field(field));
    Vec::from_iter(std::iter::once(segments[0].clone()).chain(fields)).join(".")
}

struct Cursor<'a>(&'a str);

impl<'a> Cursor<'a> {
    fn tag(&mut self) -> Option<Tag> {
        if self.token("#") {
            let kind = self.block_kind()?;
            let mut condition = self.condition()?;
            if kind == BlockKind::Each && !condition.variants.is_empty() {
                return None;
            }
            condition.negated ^= kind == BlockKind::Unless;
            Some(Tag::Open(kind, condition))
        } else if self.token("/") {
            self.block_kind().map(Tag::Close)
        } else if self.token(">") {
            self.skip_blanks();
            let name = self.take_while(|c| is_name_part(c) || matches!(c, '/' | '.'));
            (!name.is_empty()).then(|| Tag::Partial(name.to_owned()))
        } else {
            let segments = self.segments()?;
            if segments != ["else"] {
                return Some(Tag::Print(segments));
            }
            self.skip_blanks();
            match self.name() {
                None => Some(Tag::Else),
                Some("if") => self.condition().map(Tag::ElseIf),
                Some(_) => None,
            }
        }
    }

    fn block_kind(&mut self) -> Option<BlockKind> {
        self.skip_blanks();
        let keyword = self.name()?;
        [BlockKind::If, BlockKind::Unless, BlockKind::Each]
            .into_iter()
            .find(|kind| kind.keyword() == keyword)
    }

    fn condition(&mut self) -> Option<Condition> {
        let subject = self.segments()?;
        let negated = self.token("!=");
        let mut variants = Vec::new();
        let mut more = negated || self.token("==");
        while more {
            variants.push(self.variant()?.to_owned());
            more = self.token("|");
        }
        Some(Condition { subject, variants, negated })
    }

    fn variant(&mut self) -> Option<&'a str> {
        self.skip_blanks();
        self.name().or_else(|| self.enclosed('"', '"'))
    }

    fn segments(&mut self) -> Option<Segments> {
        self.skip_blanks();
        let start = self.0;
        self.eat("@");
        self.name()?;
        let mut segments = vec![start[..start.len() - self.0.len()].to_owned()];
        while segments.len() <= MAX_SEGMENTS && self.eat(".") {
            segments.push(self.name().or_else(|| self.enclosed('[', ']'))?.to_owned());
        }
        Some(segments)
    }

    fn name(&mut self) -> Option<&'a str> {
        self.0
            .starts_with(|c: char| c.is_alphabetic() || c == '_')
            .then(|| self.take_while(is_name_part))
    }

    fn enclosed(&mut self, open: char, close: char) -> Option<&'a str> {
        self.0 = self.0.strip_prefix(open)?;
        let inside = self.take_while(|c| c != close && c != '{' && c != '\n');
        self.0 = self.0.strip_prefix(close)?;
        Some(inside)
    }

    fn token(&mut self, token: &str) -> bool {
        self.skip_blanks();
        self.eat(token)
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.0.strip_prefix(prefix).map(|rest| self.0 = rest).is_some()
    }

    fn skip_blanks(&mut self) {
        self.0 = self.0.trim_ascii_start();
    }

    fn take_while(&mut self, keep: impl Fn(char) -> bool) -> &'a str {
        let (taken, rest) = self.0.split_at(self.0.find(|c| !keep(c)).unwrap_or(self.0.len()));
        self.0 = rest;
        taken
    }
}

fn is_name_part(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '-'
}
