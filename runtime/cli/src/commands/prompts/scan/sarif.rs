//! The findings as a SARIF 2.1.0 log.

use std::path::Path;

use preflow_prompt::Diagnostic;
use preflow_scan::Rule;
use serde_json::{Value, json};

use super::Found;

pub(super) fn log(found: &[Found<'_>], unread: &[Diagnostic]) -> Value {
    let rules = Rule::ALL.iter().map(|rule| {
        json!({
            "id": rule.id(),
            "shortDescription": {"text": rule.description()},
            "defaultConfiguration": {"level": rule.severity().as_str()},
        })
    });
    let notifications = unread
        .iter()
        .map(|diagnostic| json!({"level": "error", "message": message(&diagnostic.to_string())}));
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "preflow", "version": env!("CARGO_PKG_VERSION"), "rules": Value::from_iter(rules)}},
            "invocations": [{
                "executionSuccessful": unread.is_empty(),
                "toolExecutionNotifications": Value::from_iter(notifications),
            }],
            "columnKind": "unicodeCodePoints",
            "results": Value::from_iter(found.iter().map(result)),
        }],
    })
}

fn result(Found { file, finding, opinion }: &Found<'_>) -> Value {
    let suppressions =
        finding.waiver.iter().map(|reason| json!({"kind": "inSource", "justification": reason}));
    let mut result = json!({
        "ruleId": finding.rule.id(),
        "level": finding.rule.severity().as_str(),
        "message": message(&finding.message),
        "locations": [{"physicalLocation": {
            "artifactLocation": {"uri": uri(&file.path)},
            "region": {"startLine": finding.line, "startColumn": finding.column},
        }}],
        "suppressions": Value::from_iter(suppressions),
    });
    if let Some(opinion) = opinion {
        result["properties"] = json!({"triage": opinion});
    }
    result
}

/// A message may quote the prompt, and in SARIF `[a](b)` is a link and `{0}` a placeholder.
fn message(text: &str) -> Value {
    json!({"text": text.replace('[', "\\[").replace(']', "\\]").replace('{', "{{").replace('}', "}}")})
}

fn uri(path: &str) -> String {
    if path.starts_with("http://") || path.starts_with("https://") {
        return path.to_owned();
    }
    if let Ok(url) = url::Url::from_file_path(Path::new(path)) {
        return url.into();
    }
    let encoded = |byte: u8| match byte {
        _ if std::path::is_separator(char::from(byte)) => "/".to_owned(),
        _ if byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) => {
            char::from(byte).to_string()
        }
        _ => format!("%{byte:02X}"),
    };
    path.trim_start_matches("./").bytes().map(encoded).collect()
}
