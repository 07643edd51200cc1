//! A parsed file, before its names mean anything.

use std::cell::OnceCell;
use std::ops::Range;
use std::sync::Arc;

use super::tag::{self, Condition, Segments};
use crate::diagnostic::clip;
use crate::markdown::CodeRanges;
use crate::source::Source;
use crate::{Code, Diagnostic, Fix};

pub(super) type Span = Range<usize>;

/// One file's template. A partial is parsed once, and checked in each place that includes it.
pub(crate) struct Document<'a> {
    pub(super) body: Body<'a>,
    pub(super) nodes: Vec<Node>,
    pub(super) ending: Ending,
}

/// How a file's last line ends. It is kept apart from the nodes because a partial's last line break
/// belongs to the file and not to its text.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ending {
    Break,
    NoBreak,
    /// The file is empty, or its last line holds a lone tag and leaves nothing.
    NoLine,
}

pub(super) enum Node {
    Text(Arc<str>),
    Print(Segments, Span),
    /// A `${{` that is a tag if `head` is one of the scope's names, and a CI expression if not.
    Dollar {
        head: String,
        segments: Option<Segments>,
        span: Span,
    },
    Partial {
        name: String,
        span: Span,
        alone: bool,
    },
    If {
        arms: Vec<Arm>,
        otherwise: Vec<Node>,
    },
    Each {
        arm: Arm,
        otherwise: Vec<Node>,
    },
}

pub(super) struct Arm {
    pub(super) condition: Condition,
    pub(super) span: Span,
    pub(super) nodes: Vec<Node>,
}

/// The part of a file below its frontmatter.
pub(super) struct Body<'a> {
    pub(super) source: Source<'a>,
    pub(super) start: usize,
    /// Found on first use. Most files never need their Markdown read.
    code: OnceCell<CodeRanges>,
}

impl<'a> Body<'a> {
    pub(super) fn new(source: Source<'a>, start: usize) -> Self {
        Body { source, start, code: OnceCell::new() }
    }

    pub(super) fn is_code(&self, offset: usize) -> bool {
        self.code.get_or_init(|| CodeRanges::find(&self.source.text, self.start)).contains(offset)
    }

    /// The tag at `span`, for a message.
    pub(super) fn quote(&self, span: &Span) -> String {
        format!("\"{}\"", clip(&self.source.text[span.clone()]))
    }

    /// Adds to a fault in code the ways to keep the tag as text, since it may be another language's.
    pub(super) fn offer_literal(&self, fault: Diagnostic, at: usize, name: &str) -> Diagnostic {
        if !self.is_code(at) {
            return fault;
        }
        fault.with_help(format!(
            "to keep it as text, write `\\{{{{`, or put `literal: [{}]`, `literal: code` or `literal: all` in the frontmatter",
            clip(name)
        ))
        .with_fixes([Fix::escape(at)])
    }

    pub(super) fn too_deep(&self, span: Span) -> Diagnostic {
        let message =
            format!("blocks and partials nest more than {} levels deep", super::MAX_DEPTH);
        self.source.fault(Code::Limit, span, message).with_label("this is one level too many")
    }

    /// The fault of a `{{` at `at` that starts no tag.
    pub(super) fn malformed(&self, at: usize) -> Diagnostic {
        let text = &self.source.text;
        let line =
            text[at..text.floor_char_boundary(at + 120)].split('\n').next().unwrap_or_default();
        let closed = line.find("}}");
        let inside = line[2..closed.unwrap_or(line.len())].trim();
        let label = match inside.chars().next() {
            _ if closed.is_none() => "no `}}` closes it",
            Some('{') => "two braces are enough: nothing is ever escaped",
            Some('#' | '/') => {
                "the blocks are `#if NAME`, `#if NAME == Variant`, `#unless NAME` and `#each NAME`"
            }
            Some('>') => "a partial is `{{> name}}`, with no arguments",
            _ if inside.contains(['|', '(', ' ']) => {
                "a placeholder is a name and its fields, with no filters or helpers"
            }
            _ => "a placeholder is a name and its fields, such as `{{notes.title}}`",
        };
        let span = at..at + closed.map_or(2, |end| end + 2);
        self.source
            .fault(
                Code::MalformedTag,
                span.clone(),
                format!("{} is not a well-formed tag", self.quote(&span)),
            )
            .with_label(label)
            .with_help("to keep it as text, put it in backticks or write `\\{{`")
            .with_fixes(repaired(line).map(|(length, tag)| Fix::write(at..at + length, &tag)))
            .with_fixes([Fix::escape(at)])
    }
}

/// The tag that `line` would start with if it had the right number of braces, and how much of it that replaces.
fn repaired(line: &str) -> Option<(usize, String)> {
    let (inside, rest) = line.split_at(line.find('}')?);
    let tag = format!("{{{{{}}}}}", inside.trim_start_matches('{'));
    tag::read(&tag[2..]).map(|_| (line.len() - rest.trim_start_matches('}').len(), tag))
}
