//! Decides which braces are tags, and builds the tree of blocks.

mod blocks;

use std::collections::HashSet;

use self::blocks::Open;
use super::MAX_DEPTH;
use super::tag::{self, BlockKind, Segments, Tag};
use super::tree::{Body, Document, Ending, Node, Span};
use crate::Diagnostic;
use crate::diagnostic::MAX_PER_FILE;
use crate::source::Source;

/// The frontmatter's `literal`: which tags are kept as text.
#[derive(Clone, Debug)]
pub(crate) enum Literal {
    Names(HashSet<String>),
    Code,
    All,
}

impl Default for Literal {
    fn default() -> Self {
        Literal::Names(HashSet::new())
    }
}

impl Literal {
    fn names(&self, name: &str) -> bool {
        matches!(self, Literal::Names(names) if names.contains(name))
    }

    /// Whether the path, or one that it starts with, is listed.
    fn covers(&self, segments: &Segments) -> bool {
        matches!(self, Literal::Names(names) if !names.is_empty())
            && (1..=segments.len()).any(|length| self.names(&segments[..length].join(".")))
    }
}

/// Parses `source` from the offset `start`. There is no tree if its blocks don't pair up.
pub(crate) fn parse<'a>(
    source: Source<'a>,
    start: usize,
    literal: &Literal,
    faults: &mut Vec<Diagnostic>,
) -> Option<Document<'a>> {
    let body = Body::new(source, start);
    let (nodes, ending) = Parser::new(&body, literal, faults).run().ok()?;
    Some(Document { body, nodes, ending })
}

/// The keyword of each block that is open at the end of `source`, outermost first, unless parsing stops earlier.
pub(crate) fn open_blocks(
    source: Source<'_>,
    start: usize,
    literal: &Literal,
) -> Option<Vec<&'static str>> {
    let (body, mut faults) = (Body::new(source, start), Vec::new());
    let mut parser = Parser::new(&body, literal, &mut faults);
    parser.scan().ok()?;
    Some(parser.open.iter().map(|open| open.kind.keyword()).collect())
}

/// Parsing cannot recover, and any further error would follow from the one just reported.
struct Stop;

struct Parser<'p> {
    body: &'p Body<'p>,
    text: &'p str,
    literal: &'p Literal,
    faults: &'p mut Vec<Diagnostic>,
    /// Everything before this offset is in `pending` or in a node.
    copied: usize,
    pending: String,
    /// The nodes of the innermost open block, so far.
    nodes: Vec<Node>,
    open: Vec<Open>,
    after_lone_tag: usize,
    /// For short and long comments, whether the rest of the file is known to hold no end of one.
    unclosed: [bool; 2],
}

impl<'p> Parser<'p> {
    fn new(body: &'p Body<'p>, literal: &'p Literal, faults: &'p mut Vec<Diagnostic>) -> Self {
        Parser {
            body,
            text: &body.source.text,
            literal,
            faults,
            copied: body.start,
            pending: String::new(),
            nodes: Vec::new(),
            open: Vec::new(),
            after_lone_tag: body.start,
            unclosed: [false; 2],
        }
    }

    fn scan(&mut self) -> Result<(), Stop> {
        let mut at =
            if matches!(self.literal, Literal::All) { self.text.len() } else { self.copied };
        while let Some(found) = self.text[at..].find('{') {
            at += found;
            at = if self.text[at + 1..].starts_with('{') { self.braces(at)? } else { at + 1 };
        }
        Ok(())
    }

    fn run(mut self) -> Result<(Vec<Node>, Ending), Stop> {
        self.scan()?;
        if let Some(open) = self.open.iter().rfind(|open| open.active.is_some()) {
            let label = format!("no `{{{{/{}}}}}` follows", open.kind.keyword());
            let fix = self.closing(open);
            return Err(self.unbalanced(open.span.clone(), "is never closed", label, Some(fix)));
        }
        let (end, ending) = match self.text.strip_suffix('\n') {
            _ if self.after_lone_tag == self.text.len() => (self.text.len(), Ending::NoLine),
            Some(rest) => (rest.len(), Ending::Break),
            None => (self.text.len(), Ending::NoBreak),
        };
        self.cut(end..self.text.len());
        Ok((self.nodes, ending))
    }

    /// Deals with the `{{` at `at`, and says where to look for the next.
    fn braces(&mut self, at: usize) -> Result<usize, Stop> {
        if matches!(self.literal, Literal::Code) && self.body.is_code(at) {
            return Ok(at + 2);
        }
        let before = &self.text[self.copied..at];
        let backslashes = before.len() - before.trim_end_matches('\\').len();
        if backslashes % 2 == 1 {
            self.skip(at - backslashes.div_ceil(2)..at);
            return Ok(self.text.len() - self.text[at..].trim_start_matches('{').len());
        }
        let dollar = before.ends_with('$');
        // `${{!cancelled()}}` is no comment.
        let comment = if dollar { None } else { self.comment(at + 2) };
        let Some((tag, length)) = comment.or_else(|| tag::read(&self.text[at + 2..])) else {
            return self.not_a_tag(at, dollar);
        };
        let span = at..at + 2 + length;
        if !self.keeps_as_text(&tag, &span) {
            self.skip(at - backslashes / 2..at);
            self.tag(tag, span.clone(), dollar)?;
        }
        Ok(span.end.max(self.copied))
    }

    fn comment(&mut self, from: usize) -> Option<(Tag, usize)> {
        let rest = &self.text[from..];
        let long = rest.strip_prefix('!')?.starts_with("--");
        let (end, unclosed) =
            (if long { "--}}" } else { "}}" }, &mut self.unclosed[usize::from(long)]);
        let found = if *unclosed { None } else { rest.find(end) };
        *unclosed = found.is_none();
        Some((Tag::Comment, found? + end.len()))
    }

    fn not_a_tag(&mut self, at: usize, dollar: bool) -> Result<usize, Stop> {
        let inside = &self.text[at + 2..];
        let head = tag::leading_name(inside);
        if head.is_some_and(|head| self.literal.names(head)) {
            return Ok(at + 2);
        }
        if dollar {
            if let Some(head) = head {
                self.cut(at..at + 2);
                self.nodes.push(Node::Dollar {
                    head: head.to_owned(),
                    segments: None,
                    span: at..at + 2,
                });
            }
            return Ok(at + 2);
        }
        if self.body.is_code(at) {
            // One brace on, `{{{x}}}` holds a tag.
            return Ok(at + 1);
        }
        self.faults.push(self.body.malformed(at));
        let inside = inside.trim_ascii_start();
        if inside.starts_with(['#', '/'])
            || head == Some("else")
            || self.faults.len() >= MAX_PER_FILE
        {
            return Err(Stop);
        }
        Ok(self.text.len() - inside.trim_start_matches('{').len())
    }

    fn keeps_as_text(&mut self, tag: &Tag, span: &Span) -> bool {
        let in_literal_block = self.open.last().is_some_and(|open| open.active.is_none());
        match tag {
            Tag::Print(segments) => self.is_literal(segments),
            Tag::Open(kind, condition)
                if self.is_literal(&condition.subject) && self.open.len() < MAX_DEPTH =>
            {
                self.open.push(Open { kind: *kind, span: span.clone(), active: None });
                true
            }
            Tag::Else | Tag::ElseIf(_) => {
                in_literal_block
                    || (self.literal.names("else")
                        && (self.open.is_empty() || self.body.is_code(span.start)))
            }
            Tag::Close(kind) => {
                self.open.pop_if(|open| in_literal_block && open.kind == *kind).is_some()
            }
            Tag::Partial(name) => self.literal.names(name),
            Tag::Open(..) | Tag::Comment => false,
        }
    }

    /// The item of a literal `#each` is literal too.
    fn is_literal(&self, segments: &Segments) -> bool {
        let is_item = segments[0] == "this" || segments[0].starts_with('@');
        let each = || self.open.iter().rfind(|open| open.kind == BlockKind::Each);
        self.literal.covers(segments)
            || (is_item && each().is_some_and(|open| open.active.is_none()))
    }

    fn tag(&mut self, tag: Tag, span: Span, dollar: bool) -> Result<(), Stop> {
        let line = if matches!(tag, Tag::Print(_)) { None } else { self.line_of_its_own(&span) };
        let alone = line.is_some();
        if let Some(line) = &line {
            self.after_lone_tag = line.end;
        }
        self.cut(match (&tag, line) {
            (Tag::Partial(_), Some(line)) => span.start..line.end,
            (_, line) => line.unwrap_or(span.clone()),
        });
        match tag {
            Tag::Print(segments) if dollar && segments.len() > 1 => {
                self.nodes.push(Node::Dollar {
                    head: segments[0].clone(),
                    segments: Some(segments),
                    span,
                });
            }
            Tag::Print(segments) => self.nodes.push(Node::Print(segments, span)),
            Tag::Partial(name) => self.nodes.push(Node::Partial { name, span, alone }),
            Tag::Open(kind, condition) => self.open(kind, condition, span)?,
            Tag::Else => self.next_arm(None, span)?,
            Tag::ElseIf(condition) => self.next_arm(Some(condition), span)?,
            Tag::Close(kind) => self.close(kind, span)?,
            Tag::Comment => {}
        }
        Ok(())
    }

    /// The whole line, with its line break, if the tag is all that it holds.
    fn line_of_its_own(&self, span: &Span) -> Option<Span> {
        let before = self.text[self.body.start..span.start].trim_end_matches([' ', '\t']);
        let after = self.text[span.end..].trim_start_matches([' ', '\t']);
        let after = if after.is_empty() { after } else { after.strip_prefix('\n')? };
        (before.is_empty() || before.ends_with('\n'))
            .then(|| self.body.start + before.len()..self.text.len() - after.len())
    }

    /// Keeps the text before `span`, and drops the span.
    fn skip(&mut self, span: Span) {
        if !span.is_empty() {
            self.pending.push_str(&self.text[self.copied..span.start]);
            self.copied = span.end;
        }
    }

    /// Drops `span`, and makes a node of the text before it.
    fn cut(&mut self, span: Span) {
        self.pending.push_str(&self.text[self.copied..span.start.max(self.copied)]);
        self.copied = span.end;
        if !self.pending.is_empty() {
            self.nodes.push(Node::Text(self.pending.as_str().into()));
            self.pending.clear();
        }
    }
}
