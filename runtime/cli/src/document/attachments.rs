//! Reads the files that an input names wherever its type has an `Attachment`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use preflow_core::flow::contract::{Allowed, Schema};
use preflow_core::types::Attachment;
use preflow_engine::sys::text::read_bytes;
use serde_json::Value;

use crate::failure::Failure;
use crate::home;

/// An input whose whole value is given as files.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Files {
    One,
    List,
}

impl Files {
    pub(crate) fn of(schema: Schema<'_>) -> Option<Self> {
        let expected = Allowed::one_of([schema]);
        match expected.is_attachment() {
            true => Some(Self::One),
            false => {
                (expected.item(0).is_attachment() && !expected.is_tuple()).then_some(Self::List)
            }
        }
    }
}

/// Holds each file that it has read, since the JSON that it leaves only names them.
pub(crate) struct Attacher<'a> {
    /// Where a relative path starts.
    folder: &'a Path,
    read: HashMap<PathBuf, Attachment>,
}

impl<'a> Attacher<'a> {
    pub(crate) fn new(folder: &'a Path) -> Self {
        Self { folder, read: HashMap::new() }
    }

    /// Replaces each path, which may begin with `@`, by its attachment.
    pub(crate) fn attach(&mut self, value: &mut Value, schema: Schema<'_>) -> Result<(), Failure> {
        self.walk(value, &Allowed::one_of([schema]))
    }

    fn walk(&mut self, value: &mut Value, expected: &Allowed<'_>) -> Result<(), Failure> {
        match value {
            Value::String(path) if expected.is_attachment() && !path.trim().is_empty() => {
                let attachment = self.read(Path::new(path.strip_prefix('@').unwrap_or(path)))?;
                *value = serde_json::to_value(attachment).map_err(Failure::failed)?;
                Ok(())
            }
            Value::Array(items) => items
                .iter_mut()
                .enumerate()
                .try_for_each(|(at, item)| self.walk(item, &expected.item(at))),
            Value::Object(fields) => fields
                .iter_mut()
                .try_for_each(|(name, field)| self.walk(field, &expected.field(name))),
            _ => Ok(()),
        }
    }

    fn read(&mut self, path: &Path) -> Result<&Attachment, Failure> {
        let file = || self.folder.join(home::expand(path).unwrap_or_else(|| path.into()));
        let path = if path == "-" { path.to_owned() } else { file() };
        if !self.read.contains_key(&path) {
            let name = if *path == *"-" { "stdin".into() } else { path.to_string_lossy() };
            let attachment = Attachment::new(&name, read_bytes(&path, Attachment::MAX_BYTES)?)?;
            self.read.insert(path.clone(), attachment);
        }
        Ok(&self.read[&path])
    }
}
