//! An editor that has a sandbox open, counts in UTF-8, and applies the edits that it is given.

use std::collections::HashMap;
use std::fs;

use preflow_test_support::{LanguageClient, Sandbox, slashed};
use serde_json::{Value, json};

/// Where the cursor is in a text.
const CURSOR: char = '‸';

pub(crate) struct Session {
    pub(crate) client: LanguageClient,
    pub(crate) sandbox: Sandbox,
    buffers: HashMap<String, String>,
}

impl Session {
    pub(crate) fn new(sandbox: Sandbox) -> Self {
        Self::with(sandbox, json!({}))
    }

    /// `more` is laid over the parameters of `initialize`.
    pub(crate) fn with(sandbox: Sandbox, more: Value) -> Self {
        let client = LanguageClient::start(sandbox.command().arg("lsp"));
        let mut session = Self { client, sandbox, buffers: HashMap::new() };
        let edits = json!({ "documentChanges": true, "resourceOperations": ["create", "rename", "delete"] });
        let mut params = json!({
            "rootUri": session.uri(""),
            "capabilities": { "general": { "positionEncodings": ["utf-8"] }, "workspace": { "workspaceEdit": edits } },
        });
        params.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        assert!(session.client.request("initialize", params)["result"].is_object());
        session.client.notify("initialized", json!({}));
        session
    }

    pub(crate) fn showing_flow_errors(sandbox: Sandbox) -> Self {
        Self::with(sandbox, json!({ "initializationOptions": { "flowDiagnostics": true } }))
    }

    pub(crate) fn uri(&self, file: &str) -> String {
        let path = slashed(&self.sandbox.path(file).display().to_string());
        format!("file:///{}", path.trim_start_matches('/'))
    }

    pub(crate) fn file(&self, uri: &Value) -> String {
        uri.as_str().unwrap().replace(&self.uri(""), "")
    }

    pub(crate) fn text(&self, file: &str) -> String {
        self.buffers.get(file).cloned().unwrap_or_else(|| self.sandbox.read_or_empty(file))
    }

    /// Makes this the file's unsaved text.
    pub(crate) fn write(&mut self, file: &str, text: &str) {
        let document =
            json!({ "uri": self.uri(file), "version": 1, "languageId": "", "text": text });
        let method = match self.buffers.insert(file.to_owned(), text.to_owned()) {
            Some(_) => "textDocument/didChange",
            None => "textDocument/didOpen",
        };
        self.client.notify(
            method,
            json!({ "textDocument": document, "contentChanges": [{ "text": text }] }),
        );
    }

    pub(crate) fn close(&mut self, file: &str) {
        self.buffers.remove(file);
        self.client
            .notify("textDocument/didClose", json!({ "textDocument": { "uri": self.uri(file) } }));
    }

    /// Types a whole text, and gives the place of its cursor.
    pub(crate) fn typing(&mut self, file: &str, marked: &str) -> Value {
        self.write(file, &marked.replace(CURSOR, ""));
        self.place(file, marked.split(CURSOR).next().unwrap())
    }

    /// Types `marked` in the place of `old` in the saved text.
    #[track_caller]
    pub(crate) fn replacing(&mut self, file: &str, old: &str, marked: &str) -> Value {
        let saved = self.sandbox.read(file);
        assert!(saved.contains(old), "no {old:?} in {file}");
        self.typing(file, &saved.replacen(old, marked, 1))
    }

    /// The place of the cursor in the first part of a file that is `marked` without it.
    #[track_caller]
    pub(crate) fn at(&self, file: &str, marked: &str) -> Value {
        let text = self.text(file);
        let start = text.find(&marked.replace(CURSOR, "")).expect(marked);
        self.place(file, &text[..start + marked.find(CURSOR).unwrap()])
    }

    fn place(&self, file: &str, before: &str) -> Value {
        let (line, character) =
            (before.matches('\n').count(), before.rsplit('\n').next().unwrap().len());
        json!({ "textDocument": { "uri": self.uri(file) }, "position": { "line": line, "character": character } })
    }

    #[track_caller]
    pub(crate) fn ask(&mut self, method: &str, params: Value) -> Value {
        let mut response = self.client.request(&format!("textDocument/{method}"), params);
        assert!(response["error"].is_null(), "{response}");
        response["result"].take()
    }

    /// Each diagnostic with its file, once the server has caught up. It does that before it answers anything.
    pub(crate) fn diagnostics(&mut self) -> Vec<(String, Value)> {
        self.client.request("test/catchUp", json!({}));
        let (this, published) = (&*self, self.client.diagnostics.iter());
        published
            .flat_map(|(uri, all)| all.iter().map(move |it| (this.file(&json!(uri)), it.clone())))
            .collect()
    }

    /// Each as `FILE CODE text that it marks`.
    pub(crate) fn marked(&mut self) -> Vec<String> {
        let all = self.diagnostics();
        let describe = |(file, it): (String, Value)| {
            format!(
                "{file} {} {}",
                it["code"].as_str().unwrap_or("-"),
                self.excerpt(&file, &it["range"])
            )
        };
        all.into_iter().map(describe).collect()
    }

    pub(crate) fn excerpt(&self, file: &str, range: &Value) -> String {
        let text = self.text(file);
        text[offset(&text, &range["start"])..offset(&text, &range["end"])].to_owned()
    }

    /// The code actions anywhere in a file.
    pub(crate) fn actions(&mut self, file: &str) -> Vec<Value> {
        let range = json!({ "start": { "line": 0, "character": 0 }, "end": { "line": 9999, "character": 0 } });
        let params = json!({ "textDocument": { "uri": self.uri(file) }, "range": range, "context": { "diagnostics": [] } });
        self.ask("codeAction", params).as_array().unwrap().clone()
    }

    /// Text edits are left unsaved, as in an editor.
    pub(crate) fn apply(&mut self, edit: &Value) {
        for change in edit["documentChanges"].as_array().unwrap() {
            match change["kind"].as_str() {
                Some("create") => {
                    let file = self.file(&change["uri"]);
                    self.sandbox.write(&file, "");
                    self.write(&file, "");
                }
                Some("rename") => {
                    let (from, to) = (self.file(&change["oldUri"]), self.file(&change["newUri"]));
                    let text = self.text(&from);
                    self.sandbox.write(&to, &text);
                    self.delete(&from);
                    self.write(&to, &text);
                }
                Some(_) => self.delete(&self.file(&change["uri"])),
                None => {
                    let file = self.file(&change["textDocument"]["uri"]);
                    self.write(&file, &edited(&self.text(&file), &change["edits"]));
                }
            }
        }
    }

    fn delete(&mut self, file: &str) {
        fs::remove_file(self.sandbox.path(file)).unwrap();
        self.close(file);
        self.client.notify("workspace/didChangeWatchedFiles", json!({ "changes": [] }));
    }

    pub(crate) fn save_all(&self) {
        self.buffers.iter().for_each(|(file, text)| drop(self.sandbox.write(file, text)));
    }
}

fn edited(text: &str, edits: &Value) -> String {
    let span =
        |edit: &Value| offset(text, &edit["range"]["start"])..offset(text, &edit["range"]["end"]);
    let (mut edits, mut result) = (edits.as_array().unwrap().clone(), text.to_owned());
    edits.sort_by_key(|edit| span(edit).start);
    edits
        .iter()
        .rev()
        .for_each(|edit| result.replace_range(span(edit), edit["newText"].as_str().unwrap()));
    result
}

fn offset(text: &str, position: &Value) -> usize {
    let number = |name: &str| position[name].as_u64().unwrap() as usize;
    text.split_inclusive('\n').take(number("line")).map(str::len).sum::<usize>()
        + number("character")
}
