//! Parses YAML to a tree that knows where each value stands.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use granit_parser::{Event, Marker, Parser, StrInput, StructureStyle, options};
use serde_json::Value;

use super::repair::repair;

const MAX_DEPTH: usize = 32;

/// How many bytes aliases and anchors may copy in all. Aliases of aliases grow exponentially.
const MAX_COPIED: usize = 1 << 18;

#[derive(Clone)]
pub(super) struct Node {
    pub(super) span: Range<usize>,
    pub(super) kind: Kind,
}

#[derive(Clone)]
pub(super) enum Kind {
    Scalar { text: String, plain: bool },
    List(Vec<Node>),
    Map(Vec<Entry>),
}

#[derive(Clone)]
pub(super) struct Entry {
    pub(super) key: String,
    pub(super) span: Range<usize>,
    pub(super) value: Node,
}

pub(super) struct Fault {
    pub(super) span: Range<usize>,
    pub(super) cause: String,
}

/// Parses `yaml`, which stands at `offset` in its file. One that holds only comments gives no node.
pub(super) fn parse(yaml: &str, offset: usize) -> Result<Option<Node>, Fault> {
    let as_written = HashMap::new();
    Loader::new(yaml, offset, &as_written).document().or_else(|fault| {
        let repaired = repair(yaml, |entry| Loader::new(entry, 0, &as_written).document().is_ok());
        if repaired.values.is_empty() {
            return Err(fault);
        }
        Loader::new(&repaired.text, offset, &repaired.values).document()
    })
}

struct Loader<'a> {
    parser: Parser<'a, StrInput<'a>>,
    yaml: &'a str,
    extent: Range<usize>,
    /// The root is a block of keys, not one in braces.
    in_block: bool,
    repairs: &'a HashMap<usize, String>,
    anchors: HashMap<usize, Node>,
    copied: usize,
}

impl<'a> Loader<'a> {
    fn new(yaml: &'a str, offset: usize, repairs: &'a HashMap<usize, String>) -> Self {
        // The default depends on the features that other crates in the build ask for.
        let options = options! { emit_comments: false };
        Loader {
            parser: Parser::new_from_str_with_options(yaml, options),
            yaml,
            extent: offset..offset + yaml.len(),
            in_block: false,
            repairs,
            anchors: HashMap::new(),
            copied: 0,
        }
    }

    fn document(mut self) -> Result<Option<Node>, Fault> {
        let mut root = None;
        loop {
            match self.next()? {
                (Event::StreamEnd { .. }, _) => return Ok(root),
                (
                    Event::StreamStart { .. }
                    | Event::DocumentStart { .. }
                    | Event::DocumentEnd { .. },
                    _,
                ) => {}
                (event, span) if root.is_none() => {
                    self.in_block =
                        matches!(event, Event::MappingStart { style: StructureStyle::Block, .. });
                    root = Some(self.node(event, span, 0)?);
                }
                (_, span) => {
                    return Err(Fault {
                        span,
                        cause: "a second YAML document starts here".to_owned(),
                    });
                }
            }
        }
    }

    fn next(&mut self) -> Result<(Event<'a>, Range<usize>), Fault> {
        match self.parser.next_event() {
            Some(Ok((event, span))) => Ok((event, self.offset(span.start)..self.offset(span.end))),
            Some(Err(error)) => {
                // A fault at the very end belongs to the last line, not to the `---` below it.
                let at = self.offset(*error.marker()).min(self.extent.end.saturating_sub(1));
                Err(Fault { span: at..at + 1, cause: error.info() })
            }
            None => {
                let span = self.extent.end..self.extent.end;
                Err(Fault { span, cause: "a value is missing".to_owned() })
            }
        }
    }

    fn offset(&self, marker: Marker) -> usize {
        marker
            .byte_offset()
            .map_or(self.extent.end, |within| self.extent.end.min(self.extent.start + within))
    }

    fn node(&mut self, event: Event<'a>, span: Range<usize>, depth: usize) -> Result<Node, Fault> {
        let fault = |cause: &str| Fault { span: span.clone(), cause: cause.to_owned() };
        if depth > MAX_DEPTH {
            return Err(fault("it nests more than 32 levels deep"));
        }
        if let Event::Scalar { style, .. } = &event
            && (style.is_single_quoted() || style.is_double_quoted())
            && self.in_block
            && self.has_unindented_line(&span)
        {
            return Err(fault("invalid indentation in quoted scalar"));
        }
        let (kind, anchor) = match event {
            Event::Scalar { value, style, anchor_id: anchor, .. } => {
                match self.repairs.get(&(span.start - self.extent.start)) {
                    Some(text) => (Kind::Scalar { text: text.clone(), plain: false }, anchor),
                    None => {
                        (Kind::Scalar { text: value.into_owned(), plain: style.is_plain() }, anchor)
                    }
                }
            }
            Event::SequenceStart { anchor_id: anchor, .. } => (self.list(depth)?, anchor),
            Event::MappingStart { anchor_id: anchor, .. } => (self.map(depth)?, anchor),
            Event::Alias { anchor_id: anchor, .. } => {
                let node = self
                    .anchors
                    .get(&anchor)
                    .ok_or_else(|| fault("this alias stands inside its own anchor"))?;
                self.copied += node.weight(depth);
                (node.kind.clone(), 0)
            }
            _ => return Err(fault("a value is missing")),
        };
        let node = Node { span: span.clone(), kind };
        if anchor != 0 {
            self.copied += node.weight(depth);
            self.anchors.insert(anchor, node.clone());
        }
        if self.copied > MAX_COPIED {
            Err(fault("its aliases expand to too much"))
        } else {
            Ok(node)
        }
    }

    /// Whether a quoted value goes on in an unindented line, where it would swallow a key. The
    /// parser's `strict_indentation` sees that too, but also rejects a `]` on a line of its own.
    fn has_unindented_line(&self, span: &Range<usize>) -> bool {
        let within = span.start - self.extent.start..span.end - self.extent.start;
        let text = self.yaml.get(within).unwrap_or_default();
        text.lines().skip(1).any(|line| !line.is_empty() && !line.starts_with(' '))
    }

    fn list(&mut self, depth: usize) -> Result<Kind, Fault> {
        let mut items = Vec::new();
        loop {
            match self.next()? {
                (Event::SequenceEnd { .. }, _) => return Ok(Kind::List(items)),
                (event, span) => items.push(self.node(event, span, depth + 1)?),
            }
        }
    }

    fn map(&mut self, depth: usize) -> Result<Kind, Fault> {
        let (mut entries, mut seen) = (Vec::new(), HashSet::new());
        loop {
            let (key, span) = match self.next()? {
                (Event::MappingEnd { .. }, _) => return Ok(Kind::Map(entries)),
                (Event::Scalar { style, .. }, span) if style.is_omitted() => (String::new(), span),
                (Event::Scalar { value, .. }, span) => (value.into_owned(), span),
                (_, span) => return Err(Fault { span, cause: "a key must be text".to_owned() }),
            };
            if !seen.insert(key.clone()) {
                return Err(Fault { span, cause: "this key is given twice".to_owned() });
            }
            let (event, value_span) = self.next()?;
            entries.push(Entry { key, span, value: self.node(event, value_span, depth + 1)? });
        }
    }
}

impl Node {
    /// The cost of a copy at `depth`. One that would nest too deeply is beyond any budget.
    fn weight(&self, depth: usize) -> usize {
        if depth > MAX_DEPTH {
            return MAX_COPIED;
        }
        1 + match &self.kind {
            Kind::Scalar { text, .. } => text.len(),
            Kind::List(items) => items.iter().map(|item| item.weight(depth + 1)).sum(),
            Kind::Map(entries) => {
                entries.iter().map(|entry| entry.key.len() + entry.value.weight(depth + 1)).sum()
            }
        }
    }

    pub(super) fn is_null(&self) -> bool {
        matches!(&self.kind, Kind::Scalar { text, plain: true } if matches!(text.as_str(), "" | "~" | "null" | "Null" | "NULL"))
    }

    pub(super) fn text(&self) -> Option<&str> {
        match &self.kind {
            Kind::Scalar { text, .. } if !self.is_null() => Some(text),
            _ => None,
        }
    }

    /// Where a switch is expected, `yes` and `"false"` can mean only one thing.
    pub(super) fn switch(&self) -> Option<bool> {
        match self.text()?.to_ascii_lowercase().as_str() {
            "true" | "yes" | "on" => Some(true),
            "false" | "no" | "off" => Some(false),
            _ => None,
        }
    }

    pub(super) fn to_json(&self) -> Value {
        match &self.kind {
            _ if self.is_null() => Value::Null,
            Kind::Scalar { text, plain: true } => match text.as_str() {
                "true" | "True" | "TRUE" => Value::Bool(true),
                "false" | "False" | "FALSE" => Value::Bool(false),
                _ => text.parse().map_or_else(|_| Value::String(text.clone()), Value::Number),
            },
            Kind::Scalar { text, .. } => Value::String(text.clone()),
            Kind::List(items) => items.iter().map(Node::to_json).collect(),
            Kind::Map(entries) => {
                entries.iter().map(|entry| (entry.key.clone(), entry.value.to_json())).collect()
            }
        }
    }
}
