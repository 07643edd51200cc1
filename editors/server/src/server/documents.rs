//! Follows the editor's notifications: what it opens, changes, saves and closes.

use std::path::PathBuf;
use std::time::Instant;

use lsp_server::Notification;
use lsp_types::notification::{self as kind, Notification as _};
use lsp_types::{self as lsp, Uri};

use super::Server;
use super::client::{Document, path_of};
use crate::text::Text;

impl Server {
    /// One that is unknown or malformed is dropped, since nothing can answer it.
    pub(super) fn take_note(&mut self, Notification { method, params }: Notification) {
        fn read<T: serde::de::DeserializeOwned>(params: serde_json::Value) -> Option<T> {
            serde_json::from_value(params).ok()
        }
        _ = match method.as_str() {
            kind::DidOpenTextDocument::METHOD => read(params).and_then(|it| self.open(it)),
            kind::DidChangeTextDocument::METHOD => read(params).and_then(|it| self.change(it)),
            kind::DidCloseTextDocument::METHOD => read(params).and_then(|it| self.close(it)),
            kind::DidChangeWorkspaceFolders::METHOD => {
                read(params).map(|it| self.change_folders(it))
            }
            kind::DidSaveTextDocument::METHOD | kind::DidChangeWatchedFiles::METHOD => {
                self.reload_soon();
                None
            }
            _ => None,
        };
    }

    pub(super) fn reload_soon(&mut self) {
        self.reload_at = Some(Instant::now());
    }

    /// The real path of a flow's or a prompt's file.
    pub(super) fn file(&self, uri: &Uri) -> Option<PathBuf> {
        let is_ours = |file: &PathBuf| file.extension().is_some_and(|it| it == "md" || it == "rs");
        path_of(uri).filter(is_ours).map(|file| self.workspace.real(&file))
    }

    fn open(
        &mut self,
        lsp::DidOpenTextDocumentParams { text_document }: lsp::DidOpenTextDocumentParams,
    ) -> Option<()> {
        let lsp::TextDocumentItem { uri, version, text, .. } = text_document;
        let file = self.file(&uri)?;
        self.workspace.files.open(&file, Some(&text));
        self.workspace.reach(&file);
        self.client.documents.insert(file.clone(), Document { uri, version });
        self.touched.insert(file);
        self.reload_soon();
        Some(())
    }

    fn change(&mut self, params: lsp::DidChangeTextDocumentParams) -> Option<()> {
        let file = self.file(&params.text_document.uri)?;
        self.client.documents.get_mut(&file)?.version = params.text_document.version;
        for lsp::TextDocumentContentChangeEvent { range, text: new, .. } in params.content_changes {
            // The server asks for whole texts. An editor that sends a part all the same is understood.
            let patch = |(range, old): (lsp::Range, std::rc::Rc<Text>)| {
                let [start, end] =
                    [range.start, range.end].map(|it| self.client.offset(&file, &old, it));
                let mark = &old.original[..old.mark_width(crate::text::Unit::Utf8)];
                format!(
                    "{mark}{}",
                    old.in_own_style(
                        &old.edited(&[(start..end.max(start), new.replace("\r\n", "\n"))])
                    )
                )
            };
            let patched = range.zip(self.workspace.files.text(&file)).map(patch);
            self.workspace.files.open(&file, Some(patched.as_ref().unwrap_or(&new)));
        }
        self.touched.insert(file.clone());
        self.edited.insert(file);
        Some(())
    }

    fn close(&mut self, params: lsp::DidCloseTextDocumentParams) -> Option<()> {
        let uri = &params.text_document.uri;
        let (file, _) = self.client.documents.extract_if(|_, it| it.uri == *uri).next()?;
        self.workspace.files.close(&file);
        self.reload_soon();
        Some(())
    }

    fn change_folders(&mut self, params: lsp::DidChangeWorkspaceFoldersParams) {
        let paths = |folders: &[lsp::WorkspaceFolder]| {
            Vec::from_iter(folders.iter().filter_map(|it| path_of(&it.uri)))
        };
        self.workspace.change_folders(&paths(&params.event.added), &paths(&params.event.removed));
        self.reload_soon();
    }
}
