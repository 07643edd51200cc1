//! YAML or JSON as a tree whose nodes know their place. An alias shares its anchor's node.

use std::rc::Rc;
use std::sync::Arc;

use anyhow::{Result, anyhow};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_saphyr::granit_parser::{Event, Parser, ScalarKind, Span};

use super::script::Style;
use super::{Place, Script, Source};

const MAX_DEPTH: usize = 128;
/// Aliases may repeat this many times the file's size, and a mebibyte more.
const MAX_ALIAS_GROWTH: usize = 10;

pub(super) struct Node {
    pub place: Place,
    content: Content,
    /// About how many bytes the node would take if its aliases were written out.
    weight: usize,
    /// How many levels of lists and maps it holds.
    height: usize,
}

enum Content {
    Scalar(String, Style),
    List(Vec<Rc<Node>>),
    /// Keys and values, in turn.
    Map(Vec<Rc<Node>>),
}

impl Node {
    /// The text of a scalar other than null.
    pub(super) fn text(&self) -> Option<&str> {
        let Content::Scalar(text, style) = &self.content else { return None };
        let null = *style == Style::Plain && matches!(&**text, "" | "~" | "null" | "Null");
        (!null).then_some(text)
    }

    pub(super) fn is_scalar(&self) -> bool {
        matches!(self.content, Content::Scalar(..))
    }

    /// The text of a scalar as code. Any other node holds none.
    pub(super) fn script(&self) -> Script {
        let style = match self.content {
            Content::Scalar(_, style) => style,
            _ => Style::Plain,
        };
        Script::embedded(self.text().unwrap_or_default(), self.place.clone(), style)
    }

    /// The value of `key` in a map or in what it merges with `<<`, unless that is null.
    pub(super) fn get(&self, key: &str) -> Option<&Node> {
        let own = |key| self.pairs().find(|(name, _)| name.text() == Some(key)).map(|pair| pair.1);
        let found = own(key).or_else(|| {
            let merged = own("<<")?;
            merged.get(key).or_else(|| merged.items().find_map(|map| map.get(key)))
        })?;
        (!found.is_scalar() || found.text().is_some()).then_some(found)
    }

    pub(super) fn text_of(&self, key: &str) -> Option<&str> {
        self.get(key)?.text()
    }

    /// The members of a map, each with its key, or of a list.
    pub(super) fn members(&self) -> impl Iterator<Item = (Option<&Node>, &Node)> {
        let keyed = self.pairs().map(|(key, value)| (Some(key), value));
        keyed.chain(self.items().map(|item| (None, item)))
    }

    fn pairs(&self) -> impl Iterator<Item = (&Node, &Node)> {
        let nodes = if let Content::Map(nodes) = &self.content { &nodes[..] } else { &[] };
        nodes.as_chunks().0.iter().map(|[key, value]| (&**key, &**value))
    }

    fn items(&self) -> impl Iterator<Item = &Node> {
        let nodes = if let Content::List(nodes) = &self.content { &nodes[..] } else { &[] };
        nodes.iter().map(|node| &**node)
    }

    fn refuse_repeated_keys(&self) -> Result<()> {
        let mut seen = FxHashSet::default();
        for (key, _) in self.pairs() {
            if let Some(name) = key.text().filter(|name| !seen.insert(*name)) {
                return Err(key.place.error(format_args!("the key `{name}` is given twice")));
            }
        }
        Ok(())
    }
}

/// A list or map whose end has not been read yet.
struct Open {
    place: Place,
    anchor: usize,
    children: Vec<Rc<Node>>,
}

/// Reads the one document in `source`.
pub(super) fn parse(source: &Arc<Source>) -> Result<Rc<Node>> {
    let mut open: Vec<Open> = Vec::new();
    let mut anchors: FxHashMap<usize, Rc<Node>> = FxHashMap::default();
    let mut allowance = source.text.len() * MAX_ALIAS_GROWTH + (1 << 20);
    let mut root = None;
    for event in Parser::new_from_str(&source.text) {
        let (event, span) = event.map_err(|error| {
            let place = locate(source, Span::empty(*error.marker()));
            place.error(format_args!("this is not valid YAML or JSON: {}", error.info()))
        })?;
        let place = locate(source, span);
        let (node, anchor) = match event {
            Event::SequenceStart { anchor_id, .. } | Event::MappingStart { anchor_id, .. } => {
                if open.len() == MAX_DEPTH {
                    return Err(too_deep(&place));
                }
                open.push(Open { place, anchor: anchor_id, children: Vec::new() });
                continue;
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                let Some(Open { place, anchor, children }) = open.pop() else { continue };
                let weight = 8 + children.iter().map(|child| child.weight).sum::<usize>();
                let height = 1 + children.iter().map(|child| child.height).max().unwrap_or(0);
                if height > MAX_DEPTH {
                    return Err(too_deep(&place));
                }
                let is_map = matches!(event, Event::MappingEnd { .. });
                let content = if is_map { Content::Map(children) } else { Content::List(children) };
                let node = Node { place, content, weight, height };
                node.refuse_repeated_keys()?;
                (Rc::new(node), anchor)
            }
            Event::Scalar { value, style, anchor_id, .. } => {
                let style = match style.kind() {
                    ScalarKind::Plain => Style::Plain,
                    ScalarKind::SingleQuoted => Style::SingleQuoted,
                    ScalarKind::DoubleQuoted => Style::DoubleQuoted,
                    _ => Style::Block,
                };
                let weight = 8 + value.len();
                let content = Content::Scalar(value.into_owned(), style);
                (Rc::new(Node { place, content, weight, height: 0 }), anchor_id)
            }
            Event::Alias { anchor_id, .. } => {
                let node = anchors.get(&anchor_id);
                let node =
                    node.ok_or_else(|| place.error("this alias is inside its own anchor"))?;
                allowance = allowance.checked_sub(node.weight).ok_or_else(|| {
                    place.error(format_args!(
                        "the aliases would make this file over {MAX_ALIAS_GROWTH} times its size"
                    ))
                })?;
                (node.clone(), 0)
            }
            _ => continue,
        };
        if anchor != 0 {
            anchors.insert(anchor, node.clone());
        }
        match open.last_mut() {
            Some(parent) => parent.children.push(node),
            None if node.is_scalar() && node.text().is_none() => {}
            None if root.is_none() => root = Some(node),
            None => return Err(node.place.error("a second YAML document; put it in its own file")),
        }
    }
    root.ok_or_else(|| anyhow!("{} is empty: it holds no workflow", source.name))
}

fn too_deep(place: &Place) -> anyhow::Error {
    place.error(format_args!("the YAML is nested over {MAX_DEPTH} levels deep"))
}

fn locate(source: &Arc<Source>, span: Span) -> Place {
    Place { source: source.clone(), range: span.byte_range().unwrap_or_default() }
}
