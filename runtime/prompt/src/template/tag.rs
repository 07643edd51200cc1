//! The grammar of one tag.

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
