//! The pages of the manual, and the examples in them.

use std::fs;
use std::path::Path;

/// The text of a page, by its path under `docs/`.
#[track_caller]
pub fn page(name: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs").join(name)).unwrap()
}

/// The part of `docs/errors.md` that explains a code.
#[track_caller]
pub fn error_section(code: &str) -> String {
    let page = page("errors.md");
    let section = page.split("\n### ").find(|section| section.starts_with(code));
    section.unwrap_or_else(|| panic!("{code} has no section")).to_owned()
}

/// Each fenced block's language and text.
pub fn blocks(text: &str) -> Vec<(&str, &str)> {
    text.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap()).collect()
}

/// A flow that the manual shows.
#[derive(Debug)]
pub struct Flow {
    /// What stands between the braces of `flow!`.
    pub body: String,
    /// What the build prints for it, which is nothing if it is sound.
    pub message: String,
}

impl Flow {
    /// The whole call of the macro.
    pub fn source(&self) -> String {
        format!("preflow::flow! {{\n{}\n}}\n", self.body)
    }
}

/// The flows in a text. A `text` block right after one holds its message. A diff that names no file
/// is two flows: one with that message, and then the fixed one.
pub fn flows(text: &str) -> Vec<Flow> {
    let blocks = blocks(text);
    let mut flows = Vec::new();
    for (position, &(language, code)) in blocks.iter().enumerate() {
        let next = blocks.get(position + 1).filter(|(language, _)| *language == "text");
        let message = next.map_or("", |(_, message)| message).to_owned();
        if language == "diff" && !code.starts_with("@@") {
            flows.push(Flow { body: side(code, '-'), message });
            flows.push(Flow { body: side(code, '+'), message: String::new() });
        } else if let Some((_, rest)) = code.split_once("preflow::flow! {\n") {
            flows.push(Flow { body: rest.split_once("\n}\n").unwrap().0.to_owned(), message });
        }
    }
    flows
}

/// One side of a diff of a flow, with the `program` line that most leave out.
fn side(diff: &str, sign: char) -> String {
    let body = Vec::from_iter(diff.lines().filter_map(|line| line.strip_prefix([' ', sign])));
    let body = body.join("\n");
    if body.starts_with("program ") { body } else { format!("program example;\n{body}") }
}
