//! Names what a chat, a web page or another language leaves in a file, where a parser only stumbles.

use super::Format;

/// The likely cause of an error on this line.
pub(super) fn cause(line: &str, format: Format) -> Option<&'static str> {
    let (line, is_json) = (line.trim_ascii(), matches!(format, Format::Json));
    let holds = |marks: &[&str]| marks.iter().any(|mark| line.contains(mark));
    Some(if line.starts_with("```") {
        "this line is a Markdown fence; delete it and its partner"
    } else if line.contains('\u{a0}') {
        "this line holds a no-break space (U+00A0); replace it with a plain one"
    } else if line.contains(['“', '”']) {
        "this line holds curly quotes; only straight ones enclose a text"
    } else if is_json && (line.starts_with(['#', '/']) || holds(&[" //", " /*"])) {
        "JSON has no comments; delete this one, or use TOML or YAML"
    } else if is_json && holds(&["NaN", "Infinity"]) {
        "JSON has no NaN or Infinity; write a number or null"
    } else {
        return None;
    })
}
