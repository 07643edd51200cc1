//! Where the lists of a flow are, so that an entry can be added or removed with its comma.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use proc_macro2::{Delimiter, Group, TokenTree};

use super::TextEdit;

pub(super) struct Layout {
    text: Rc<str>,
    /// All brackets, each before those inside it.
    lists: Vec<List>,
    /// Each task, tool, template and program, by where its name starts.
    items: HashMap<usize, Item>,
}

/// A pair of brackets, and what the commas between them separate.
struct List {
    span: Range<usize>,
    entries: Vec<Range<usize>>,
}

/// Its lists are given by where they start.
struct Item {
    name: Range<usize>,
    reads: Option<usize>,
    options: Option<usize>,
    semicolon: Option<Range<usize>>,
}

impl Layout {
    pub(super) fn of(text: &Rc<str>, body: &Group) -> Self {
        let mut layout = Self { text: text.clone(), lists: Vec::new(), items: HashMap::new() };
        let mut groups = vec![body.clone()];
        while let Some(group) = groups.pop() {
            let tokens = Vec::from_iter(group.stream());
            let entries = tokens
                .split(|token| is(token, ','))
                .filter_map(|entry| Some(span(entry.first()?).start..span(entry.last()?).end));
            layout.lists.push(List { span: group.span().byte_range(), entries: entries.collect() });
            let items = (0..tokens.len()).filter_map(|at| Item::starting(&tokens[at..]));
            layout.items.extend(items.map(|item| (item.name.start, item)));
            groups.extend(tokens.into_iter().rev().filter_map(|token| match token {
                TokenTree::Group(inner) => Some(inner),
                _ => None,
            }));
        }
        layout
    }

    pub(super) fn text(&self, span: &Range<usize>) -> &str {
        self.text.get(span.clone()).unwrap_or_default()
    }

    pub(super) fn respell(&self, span: Range<usize>, name: &str) -> TextEdit {
        let is_quoted = self.text(&span).ends_with(['"', '#']);
        (span, if is_quoted { format!("{name:?}") } else { name.to_owned() })
    }

    pub(super) fn set_read(&self, task: usize, read: &str) -> Option<TextEdit> {
        let Item { name, reads, .. } = self.items.get(&task)?;
        let Some(reads) = reads else { return Some((name.end..name.end, format!("({read})"))) };
        let is_same = |entry: &str| entry.trim_end_matches('?') == read.trim_end_matches('?');
        Some(self.set(self.list(*reads)?, is_same, read, format!("({read})")))
    }

    pub(super) fn set_option(&self, item: usize, option: &str) -> Option<TextEdit> {
        let Item { options, semicolon, .. } = self.items.get(&item)?;
        let Some(options) = options else {
            return Some((semicolon.clone()?, format!(" {{ {option} }}")));
        };
        let is_same = |entry: &str| key(entry) == key(option);
        Some(self.set(self.list(*options)?, is_same, option, format!("{{ {option} }}")))
    }

    pub(super) fn remove_option(&self, item: usize, option: &str) -> Option<TextEdit> {
        let options = self.list(self.items.get(&item)?.options?)?;
        let position = options.entries.iter().position(|entry| key(self.text(entry)) == option)?;
        Some(options.without(position))
    }

    pub(super) fn remove_entry(&self, offset: usize) -> Option<TextEdit> {
        let list = self.lists.iter().rfind(|it| it.span.start < offset && offset < it.span.end)?;
        // What `editors` leaves out is a list of its own, with `-` for a comma.
        let before = self.text(&(list.span.start..offset)).trim_end();
        let position = list.entries.iter().position(|entry| entry.contains(&offset))?;
        let Some(kept) = before.strip_suffix('-') else { return Some(list.without(position)) };
        let rest = self.text(&(offset..list.entries[position].end));
        let name = rest.split('-').next()?.trim_end();
        Some((list.span.start + kept.trim_end().len()..offset + name.len(), String::new()))
    }

    fn list(&self, start: usize) -> Option<&List> {
        self.lists.get(self.lists.binary_search_by_key(&start, |list| list.span.start).ok()?)
    }

    /// `alone` is the whole list if it has no other entry.
    fn set(
        &self,
        list: &List,
        is_same: impl Fn(&str) -> bool,
        new: &str,
        alone: String,
    ) -> TextEdit {
        if let Some(same) = list.entries.iter().find(|entry| is_same(self.text(entry))) {
            return (same.clone(), new.to_owned());
        }
        let Some(last) = list.entries.last() else { return (list.span.clone(), alone) };
        let before = self.text(&(list.span.start..last.start));
        let line = before.rfind('\n').map(|at| &before[at..]).filter(|line| line.trim().is_empty());
        (last.end..last.end, format!(",{}{new}", line.unwrap_or(" ")))
    }
}

impl List {
    fn without(&self, position: usize) -> TextEdit {
        let entry = &self.entries[position];
        let span = match (self.entries[..position].last(), self.entries.get(position + 1)) {
            (_, Some(next)) => entry.start..next.start,
            (Some(previous), None) => previous.end..entry.end,
            (None, None) => self.span.start + 1..self.span.end - 1,
        };
        (span, String::new())
    }
}

impl Item {
    fn starting(tokens: &[TokenTree]) -> Option<Self> {
        let [TokenTree::Ident(keyword), name @ TokenTree::Ident(_), rest @ ..] = tokens else {
            return None;
        };
        ["task", "planner", "tool", "template", "program"].into_iter().find(|it| keyword == it)?;
        let start_of = |token: Option<&TokenTree>, delimiter| match token {
            Some(TokenTree::Group(group)) if group.delimiter() == delimiter => {
                Some(group.span().byte_range().start)
            }
            _ => None,
        };
        let end =
            rest.iter().find(|it| is(it, ';') || start_of(Some(it), Delimiter::Brace).is_some());
        Some(Self {
            name: span(name),
            reads: start_of(rest.first(), Delimiter::Parenthesis),
            options: start_of(end, Delimiter::Brace),
            semicolon: end.filter(|token| is(token, ';')).map(span),
        })
    }
}

/// The name of an option, without its value.
fn key(option: &str) -> &str {
    option.split(':').next().unwrap_or_default().trim()
}

fn span(token: &TokenTree) -> Range<usize> {
    token.span().byte_range()
}

fn is(token: &TokenTree, symbol: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == symbol)
}
