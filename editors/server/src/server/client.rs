//! What the editor can do and has open, and how paths and offsets are put to it.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use lsp_types::{
    self as lsp, InitializeParams, OneOf, PositionEncodingKind, ResourceOperationKind, Uri,
};
use serde::Deserialize;

use crate::files::Files;
use crate::problem::{Changes, Operation};
use crate::text::{Text, Unit};

/// The `initializationOptions`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Options {
    /// Whether to publish the errors of flows too, for an editor that has no rust-analyzer.
    pub(super) flow_diagnostics: bool,
}

pub(super) struct Client {
    pub(super) options: Options,
    pub(super) unit: Unit,
    has_versioned_edits: bool,
    operations: Vec<ResourceOperationKind>,
    /// Each workspace folder by its real path, and as the editor calls it.
    folders: Vec<(PathBuf, PathBuf)>,
    /// Each open file by its real path.
    pub(super) documents: HashMap<PathBuf, Document>,
}

pub(super) struct Document {
    pub(super) uri: Uri,
    pub(super) version: i32,
}

/// The file that a URI names, if it names one.
pub(super) fn path_of(uri: &Uri) -> Option<PathBuf> {
    url::Url::parse(uri.as_str()).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok()
}

impl Client {
    pub(super) fn new(
        params: InitializeParams,
        folders: &[PathBuf],
        real: impl Fn(&Path) -> PathBuf,
    ) -> Self {
        let encodings = params.capabilities.general.and_then(|it| it.position_encodings);
        let units = [Unit::Utf8, Unit::Utf16, Unit::Utf32];
        let known =
            |kind: &PositionEncodingKind| units.into_iter().find(|&unit| encoding(unit) == *kind);
        let edits =
            params.capabilities.workspace.and_then(|it| it.workspace_edit).unwrap_or_default();
        let options = params.initialization_options.and_then(|it| serde_json::from_value(it).ok());
        Self {
            options: options.unwrap_or_default(),
            unit: encodings.iter().flatten().find_map(known).unwrap_or(Unit::Utf16),
            has_versioned_edits: edits.document_changes == Some(true),
            operations: edits.resource_operations.unwrap_or_default(),
            folders: folders.iter().map(|folder| (real(folder), folder.clone())).collect(),
            documents: HashMap::new(),
        }
    }

    /// The editor may have reached the file through a link, and would take its real path for another file.
    pub(super) fn uri(&self, file: &Path) -> Option<Uri> {
        if let Some(document) = self.documents.get(file) {
            return Some(document.uri.clone());
        }
        let known = self
            .folders
            .iter()
            .find_map(|(real, known)| Some(known.join(file.strip_prefix(real).ok()?)));
        let url = url::Url::from_file_path(known.as_deref().unwrap_or(file)).ok()?;
        // A URL may hold these, and a URI may not.
        let escape =
            |c: char| if "[]|^".contains(c) { format!("%{:02X}", c as u8) } else { c.to_string() };
        String::from_iter(url.as_str().chars().map(escape)).parse().ok()
    }

    /// An editor leaves a byte order mark out of a file that it loads, and counts one that it has sent.
    fn mark(&self, file: &Path, text: &Text, line: usize) -> usize {
        if line == 0 && self.documents.contains_key(file) { text.mark_width(self.unit) } else { 0 }
    }

    pub(super) fn offset(&self, file: &Path, text: &Text, position: lsp::Position) -> usize {
        let (line, column) = (position.line as usize, position.character as usize);
        text.offset(line, column.saturating_sub(self.mark(file, text, line)), self.unit)
    }

    /// A file that cannot be read has only its start.
    pub(super) fn range(&self, file: &Path, span: &Range<usize>, files: &Files) -> lsp::Range {
        let Some(text) = files.text(file) else { return lsp::Range::default() };
        let position = |offset| {
            let (line, column) = text.position(offset, self.unit);
            lsp::Position::new(line as u32, (column + self.mark(file, &text, line)) as u32)
        };
        lsp::Range::new(position(span.start), position(span.end))
    }

    /// Gives nothing if the editor cannot create, move or delete a file as the changes need.
    pub(super) fn edit(
        &self,
        Changes { edits, operations }: &Changes,
        files: &Files,
    ) -> Option<lsp::WorkspaceEdit> {
        let of_file = |(file, edits): (&PathBuf, &Vec<(Range<usize>, String)>)| {
            let text = files.text(file)?;
            let edit = |(span, new): &(_, String)| {
                lsp::TextEdit::new(self.range(file, span, files), text.in_own_style(new))
            };
            Some((
                self.uri(file)?,
                self.documents.get(file).map(|it| it.version),
                Vec::from_iter(edits.iter().map(edit)),
            ))
        };
        let edits = edits.iter().map(of_file).collect::<Option<Vec<_>>>()?.into_iter();
        if operations.is_empty() && !self.has_versioned_edits {
            return Some(lsp::WorkspaceEdit::new(
                edits.map(|(uri, _, edits)| (uri, edits)).collect(),
            ));
        }
        let edits = edits.map(|(uri, version, edits)| {
            let text_document = lsp::OptionalVersionedTextDocumentIdentifier { uri, version };
            let edits = edits.into_iter().map(OneOf::Left).collect();
            Some(lsp::DocumentChangeOperation::Edit(lsp::TextDocumentEdit { text_document, edits }))
        });
        let operations =
            operations.iter().map(|it| self.operation(it).map(lsp::DocumentChangeOperation::Op));
        let changes =
            lsp::DocumentChanges::Operations(edits.chain(operations).collect::<Option<_>>()?);
        Some(lsp::WorkspaceEdit { document_changes: Some(changes), ..Default::default() })
    }

    fn operation(&self, operation: &Operation) -> Option<lsp::ResourceOp> {
        let (kind, operation) = match operation {
            Operation::Create(file) => {
                let create =
                    lsp::CreateFile { uri: self.uri(file)?, options: None, annotation_id: None };
                (ResourceOperationKind::Create, lsp::ResourceOp::Create(create))
            }
            Operation::Move(from, to) => {
                let (old_uri, new_uri) = (self.uri(from)?, self.uri(to)?);
                let rename =
                    lsp::RenameFile { old_uri, new_uri, options: None, annotation_id: None };
                (ResourceOperationKind::Rename, lsp::ResourceOp::Rename(rename))
            }
            Operation::Delete(file) => {
                let delete = lsp::DeleteFile { uri: self.uri(file)?, options: None };
                (ResourceOperationKind::Delete, lsp::ResourceOp::Delete(delete))
            }
        };
        self.operations.contains(&kind).then_some(operation)
    }
}

pub(super) fn encoding(unit: Unit) -> PositionEncodingKind {
    match unit {
        Unit::Utf8 => PositionEncodingKind::UTF8,
        Unit::Utf16 => PositionEncodingKind::UTF16,
        Unit::Utf32 => PositionEncodingKind::UTF32,
    }
}
