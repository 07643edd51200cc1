//! A file of cases as a tree in which each part knows its place, so that a fault has a line.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use preflow_core::types::{Error, wording};
use preflow_engine::sys::text::{pasted_cause, read_text};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// The text of a file of cases.
pub struct Source {
    pub(super) name: String,
    /// Where its relative paths start.
    pub(super) folder: PathBuf,
    text: String,
    /// The offset of each line.
    lines: Vec<usize>,
}

/// What is wrong, and at which byte of the source.
pub(crate) struct Fault {
    offset: usize,
    message: String,
}

/// A value, with its key if it has one.
#[derive(Clone, Copy)]
pub(crate) struct Node<'a> {
    pub(super) source: &'a Source,
    pub(super) key: &'a str,
    pub(super) offset: usize,
    value: &'a Spanned<DeValue<'a>>,
}

impl Source {
    /// Reads a file, however an editor saved it.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let folder =
            path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
        Ok(Self { folder: folder.to_owned(), ..Self::new(path.display(), read_text(path)?) })
    }

    /// A text whose relative paths start in the current folder.
    pub(crate) fn new(name: impl Display, text: String) -> Self {
        let lines = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Self { name: name.to_string(), folder: ".".into(), text, lines }
    }

    /// Parses it, and shows `read` the outermost table.
    pub(crate) fn parse<T>(
        &self,
        read: impl FnOnce(Node<'_>) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let table = DeTable::parse(&self.text).map_err(|why| {
            let offset = why.span().map_or(0, |span| span.start);
            let line = self.text.lines().nth(self.line(offset) - 1);
            let cause = line.and_then(|line| pasted_cause(line, false)).unwrap_or(why.message());
            Fault { offset, message: format!("not valid TOML: {cause}") }
        })?;
        let value = Spanned::new(table.span(), DeValue::Table(table.into_inner()));
        read(Node { source: self, key: "", offset: 0, value: &value })
    }

    /// From 1.
    pub(super) fn line(&self, offset: usize) -> usize {
        self.lines.partition_point(|&start| start <= offset)
    }

    /// `cases.toml:3:12: …`
    pub(super) fn describe(&self, Fault { offset, message }: &Fault) -> String {
        let line = self.line(*offset);
        let before = &self.text[self.lines[line - 1]..self.text.floor_char_boundary(*offset)];
        format!("{}:{line}:{}: {message}", self.name, before.chars().count() + 1)
    }
}

impl<'a> Node<'a> {
    pub(super) fn fault(self, message: impl Display) -> Fault {
        Fault { offset: self.offset, message: message.to_string() }
    }

    pub(super) fn value(self) -> &'a DeValue<'a> {
        self.value.get_ref()
    }

    /// The value as it stands in the file.
    pub(super) fn written(self) -> &'a str {
        self.source.text.get(self.value.span()).unwrap_or_default()
    }

    pub(super) fn mismatch(self, expected: &str) -> Fault {
        let found = match self.value() {
            DeValue::Array(_) => "a list".to_owned(),
            DeValue::Table(_) => "a table".to_owned(),
            _ => wording::shorten(self.written(), 60),
        };
        self.fault(format!(
            "`{}`: expected {expected}, found {found}",
            wording::shorten(self.key, 80)
        ))
    }

    pub(super) fn text(self) -> Result<&'a str, Fault> {
        self.value().as_str().ok_or_else(|| self.mismatch("text in quotes"))
    }

    /// The entries of a table, in the order of the file.
    pub(crate) fn entries(self) -> Result<Vec<Self>, Fault> {
        let table = self.value().as_table().ok_or_else(|| self.mismatch("a table"))?;
        let entry = |(key, value): (&'a Spanned<toml::de::DeString<'a>>, _)| Self {
            key: key.get_ref(),
            offset: key.span().start,
            value,
            ..self
        };
        let mut entries = Vec::from_iter(table.iter().map(entry));
        entries.sort_by_key(|entry| entry.offset);
        Ok(entries)
    }

    /// The same for a table that may have only these keys.
    pub(super) fn keyed<const N: usize>(self, keys: [&str; N]) -> Result<[Option<Self>; N], Fault> {
        let entries = self.entries()?;
        match entries.iter().find(|entry| !keys.contains(&entry.key)) {
            Some(other) => Err(other.fault(wording::unknown("key", other.key, keys))),
            None => Ok(keys.map(|key| entries.iter().copied().find(|entry| entry.key == key))),
        }
    }

    /// The items of a list. Any other value stands for a list of itself.
    pub(super) fn items(self) -> Vec<Self> {
        let item = |value: &'a Spanned<_>| Self { offset: value.span().start, value, ..self };
        self.value().as_array().map_or_else(|| vec![self], |items| items.iter().map(item).collect())
    }

    /// The first of some faults in this value, which they call `name`, at the part of it that it is about.
    pub(super) fn locate(self, name: &str, faults: &[String]) -> Fault {
        let is_about = |fault: &str, name: &str| {
            fault.strip_prefix(name).is_some_and(|rest| rest.starts_with([':', '.', '[']))
        };
        // A misspelt field is also a missing one, and the first fault names both.
        let fault = faults.first().map_or("", String::as_str);
        let (mut part, mut name) = (self, name.to_owned());
        while let Some(inner) =
            part.parts(&name).into_iter().find(|(_, name)| is_about(fault, name))
        {
            (part, name) = inner;
        }
        part.fault(fault)
    }

    fn parts(self, name: &str) -> Vec<(Self, String)> {
        let items = self.value().is_array().then(|| self.items()).into_iter().flatten().enumerate();
        let entries =
            self.entries().into_iter().flatten().map(|it| (it, format!("{name}.{}", it.key)));
        entries.chain(items.map(|(at, item)| (item, format!("{name}[{at}]")))).collect()
    }
}

/// The entries of a table that may be left out.
pub(super) fn entries_of(table: Option<Node<'_>>) -> Result<Vec<Node<'_>>, Fault> {
    table.map_or(Ok(Vec::new()), Node::entries)
}
