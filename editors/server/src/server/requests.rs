//! Answers the editor's requests.

use std::path::PathBuf;

use lsp_server::{ErrorCode, Request, Response};
use lsp_types::request::{self as kind, Request as _};
use lsp_types::{self as lsp, CompletionItemKind, MessageType, OneOf, PositionEncodingKind};
use preflow_prompt::editor::OfferKind;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::transport::send;
use super::{Server, refuse, tell};
use crate::assist::{self, Candidate, Place, Renamed};

pub(super) fn capabilities(encoding: PositionEncodingKind) -> lsp::ServerCapabilities {
    let sync = lsp::TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(lsp::TextDocumentSyncKind::FULL),
        save: Some(lsp::TextDocumentSyncSaveOptions::Supported(true)),
        ..Default::default()
    };
    let triggers = Some(["{", ".", "#", "/", ">", "@", "(", "["].map(str::to_owned).into());
    let rename = lsp::RenameOptions {
        prepare_provider: Some(true),
        work_done_progress_options: Default::default(),
    };
    let folders = lsp::WorkspaceFoldersServerCapabilities {
        supported: Some(true),
        change_notifications: Some(OneOf::Left(true)),
    };
    lsp::ServerCapabilities {
        position_encoding: Some(encoding),
        text_document_sync: Some(sync.into()),
        completion_provider: Some(lsp::CompletionOptions {
            trigger_characters: triggers,
            ..Default::default()
        }),
        hover_provider: Some(true.into()),
        definition_provider: Some(OneOf::Left(true)),
        references_provider: Some(OneOf::Left(true)),
        code_action_provider: Some(true.into()),
        rename_provider: Some(OneOf::Right(rename)),
        workspace: Some(lsp::WorkspaceServerCapabilities {
            workspace_folders: Some(folders),
            file_operations: None,
        }),
        ..Default::default()
    }
}

/// Reads a request's parameters, and writes what `answer` makes of them.
fn respond<P: DeserializeOwned, R: Serialize>(
    params: Value,
    answer: impl FnOnce(P) -> Result<R, String>,
) -> Result<Value, (ErrorCode, String)> {
    let params = serde_json::from_value(params)
        .map_err(|why| (ErrorCode::InvalidParams, why.to_string()))?;
    let result = answer(params).map_err(|why| (ErrorCode::RequestFailed, why))?;
    serde_json::to_value(result).map_err(|why| (ErrorCode::InternalError, why.to_string()))
}

impl Server {
    pub(super) fn answer(&mut self, Request { id, method, params }: Request) {
        // A rename edits files that are not open, so it takes no chance on a change that was not noticed.
        if method == kind::Rename::METHOD {
            self.reload_soon();
        }
        self.catch_up();
        let result = match method.as_str() {
            kind::Completion::METHOD => respond(params, |it| Ok(self.completion(it))),
            kind::HoverRequest::METHOD => respond(params, |it| Ok(self.hover(it))),
            kind::GotoDefinition::METHOD => respond(params, |it| Ok(self.definitions(it))),
            kind::References::METHOD => respond(params, |it| Ok(self.references(it))),
            kind::CodeActionRequest::METHOD => respond(params, |it| Ok(self.code_actions(it))),
            kind::PrepareRenameRequest::METHOD => respond(params, |it| self.prepare_rename(it)),
            kind::Rename::METHOD => respond(params, |it| self.rename(it)),
            kind::Initialize::METHOD => {
                Err((ErrorCode::InvalidRequest, "the server is initialized already".to_owned()))
            }
            _ => Err((ErrorCode::MethodNotFound, format!("the server has no method `{method}`"))),
        };
        match result {
            Ok(result) => send(Response::new_ok(id, result)),
            Err((code, why)) => refuse(id, code, why),
        }
    }

    fn place(&self, at: &lsp::TextDocumentPositionParams) -> Option<(PathBuf, usize)> {
        let file = self.file(&at.text_document.uri)?;
        let offset = self.client.offset(&file, &*self.workspace.files.text(&file)?, at.position);
        Some((file, offset))
    }

    fn locations(&self, places: &[Place]) -> Vec<lsp::Location> {
        let location = |(file, span): &Place| {
            Some(lsp::Location::new(
                self.client.uri(file)?,
                self.client.range(file, span, &self.workspace.files),
            ))
        };
        places.iter().filter_map(location).collect()
    }

    fn completion(&self, at: lsp::TextDocumentPositionParams) -> Option<Vec<lsp::CompletionItem>> {
        let (file, offset) = self.place(&at)?;
        let (start, candidates) = assist::complete(&self.workspace, &file, offset)?;
        let range = self.client.range(&file, &(start..offset), &self.workspace.files);
        let item = |Candidate { offer, docs }| lsp::CompletionItem {
            kind: Some(match offer.kind {
                OfferKind::Value => CompletionItemKind::VARIABLE,
                OfferKind::Field => CompletionItemKind::FIELD,
                OfferKind::Variant => CompletionItemKind::ENUM_MEMBER,
                OfferKind::File => CompletionItemKind::FILE,
                OfferKind::Function => CompletionItemKind::FUNCTION,
                OfferKind::Type => CompletionItemKind::STRUCT,
                OfferKind::Keyword => CompletionItemKind::KEYWORD,
            }),
            detail: Some(offer.detail).filter(|detail| !detail.is_empty()),
            documentation: docs.map(markdown).map(lsp::Documentation::MarkupContent),
            text_edit: Some(lsp::TextEdit::new(range, offer.label.clone()).into()),
            label: offer.label,
            ..Default::default()
        };
        Some(candidates.into_iter().map(item).collect())
    }

    fn hover(&self, at: lsp::TextDocumentPositionParams) -> Option<lsp::Hover> {
        let (file, offset) = self.place(&at)?;
        let (span, text) = assist::hover(&self.workspace, &file, offset)?;
        let range = Some(self.client.range(&file, &span, &self.workspace.files));
        Some(lsp::Hover { contents: lsp::HoverContents::Markup(markdown(text)), range })
    }

    fn definitions(&self, at: lsp::TextDocumentPositionParams) -> Option<Vec<lsp::Location>> {
        let (file, offset) = self.place(&at)?;
        Some(self.locations(&assist::definitions(&self.workspace, &file, offset)))
    }

    fn references(&self, params: lsp::ReferenceParams) -> Option<Vec<lsp::Location>> {
        let (file, offset) = self.place(&params.text_document_position)?;
        Some(self.locations(&assist::references(
            &self.workspace,
            &file,
            offset,
            params.context.include_declaration,
        )))
    }

    fn prepare_rename(
        &self,
        at: lsp::TextDocumentPositionParams,
    ) -> Result<Option<lsp::PrepareRenameResponse>, String> {
        let Some((file, offset)) = self.place(&at) else { return Ok(None) };
        Ok(assist::prepare_rename(&self.workspace, &file, offset)?.map(|(span, placeholder)| {
            let range = self.client.range(&file, &span, &self.workspace.files);
            lsp::PrepareRenameResponse::RangeWithPlaceholder { range, placeholder }
        }))
    }

    fn rename(&self, params: lsp::RenameParams) -> Result<Option<lsp::WorkspaceEdit>, String> {
        let Some((file, offset)) = self.place(&params.text_document_position) else {
            return Ok(None);
        };
        let Some(Renamed { changes, report, is_partial }) =
            assist::rename(&self.workspace, &file, offset, &params.new_name)?
        else {
            return Ok(None);
        };
        let edit = self.client.edit(&changes, &self.workspace.files);
        let edit = edit.ok_or("this editor cannot rename the prompt's file")?;
        if let Some(report) = report {
            tell(if is_partial { MessageType::WARNING } else { MessageType::INFO }, report);
        }
        Ok(Some(edit))
    }
}

fn markdown(value: String) -> lsp::MarkupContent {
    lsp::MarkupContent { kind: lsp::MarkupKind::Markdown, value }
}
