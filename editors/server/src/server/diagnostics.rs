//! Publishes the workspace's problems, and offers their fixes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use lsp_types::notification::PublishDiagnostics;
use lsp_types::{self as lsp, CodeActionKind, DiagnosticSeverity, NumberOrString};

use super::{Server, notify};
use crate::problem::Problem;

impl Server {
    /// Tells the editor of each file whose problems differ from those that it shows.
    pub(super) fn publish(&mut self) {
        let mut current = BTreeMap::<PathBuf, Vec<_>>::new();
        let is_shown =
            |problem: &&Problem| !problem.is_of_flow() || self.client.options.flow_diagnostics;
        for problem in self.workspace.problems().into_iter().filter(is_shown) {
            current.entry(problem.file.clone()).or_default().push(self.diagnostic(problem));
        }
        let touched = std::mem::take(&mut self.touched);
        for file in BTreeSet::from_iter(
            current.keys().chain(self.published.keys()).chain(&touched).cloned(),
        ) {
            let diagnostics = current.remove(&file).unwrap_or_default();
            let (shown, Some(uri)) = (self.published.remove(&file), self.client.uri(&file)) else {
                continue;
            };
            let version = self.client.documents.get(&file).map(|document| document.version);
            let is_same =
                shown.as_ref().is_some_and(|(at, shown)| *at == uri && *shown == diagnostics);
            if let Some((earlier, _)) = shown.filter(|(at, _)| *at != uri) {
                notify::<PublishDiagnostics>(lsp::PublishDiagnosticsParams::new(
                    earlier,
                    Vec::new(),
                    None,
                ));
            }
            if !is_same || touched.contains(&file) {
                notify::<PublishDiagnostics>(lsp::PublishDiagnosticsParams::new(
                    uri.clone(),
                    diagnostics.clone(),
                    version,
                ));
            }
            if !diagnostics.is_empty() {
                self.published.insert(file, (uri, diagnostics));
            }
        }
    }

    fn diagnostic(&self, problem: &Problem) -> lsp::Diagnostic {
        let files = &self.workspace.files;
        let first_line = || files.text(&problem.file).map(|text| text.line(0));
        let span = problem.span.clone().or_else(first_line).unwrap_or_default();
        lsp::Diagnostic {
            range: self.client.range(&problem.file, &span, files),
            severity: Some(if problem.is_error {
                DiagnosticSeverity::ERROR
            } else {
                DiagnosticSeverity::WARNING
            }),
            code: problem.code.clone().map(NumberOrString::String),
            source: Some("preflow".to_owned()),
            message: problem.text.clone(),
            ..Default::default()
        }
    }

    /// The fixes of the problems on the lines asked about, the nearest first. Those of a flow are offered even
    /// where rust-analyzer is the one to show the error.
    pub(super) fn code_actions(
        &self,
        params: lsp::CodeActionParams,
    ) -> Option<lsp::CodeActionResponse> {
        let (file, asked) = (self.file(&params.text_document.uri)?, params.range);
        let is_wanted =
            |kind: &CodeActionKind| CodeActionKind::QUICKFIX.as_str().starts_with(kind.as_str());
        if params.context.only.is_some_and(|kinds| !kinds.iter().any(is_wanted)) {
            return None;
        }
        let problems = self.workspace.problems().into_iter().filter(|problem| problem.file == file);
        let mut problems =
            Vec::from_iter(problems.map(|problem| (self.diagnostic(problem), problem)));
        problems.retain(|(it, _)| {
            it.range.start.line <= asked.end.line && asked.start.line <= it.range.end.line
        });
        problems.sort_by_key(|(it, _)| it.range.end < asked.start || asked.end < it.range.start);
        let mut actions = Vec::<lsp::CodeAction>::new();
        for (diagnostic, problem) in problems {
            for (position, action) in problem.actions.iter().enumerate() {
                let edit = self.client.edit(&action.changes, &self.workspace.files);
                if edit.is_some() && actions.iter().all(|it| it.edit != edit) {
                    actions.push(lsp::CodeAction {
                        title: action.title.clone(),
                        kind: Some(CodeActionKind::QUICKFIX),
                        diagnostics: Some(vec![diagnostic.clone()]),
                        is_preferred: Some(position == 0),
                        edit,
                        ..Default::default()
                    });
                }
            }
        }
        Some(actions.into_iter().map(Into::into).collect())
    }
}
