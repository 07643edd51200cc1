//! What the user specified must reach the jobs unchanged, and the designer may add no code of its own.

use crate::markdown::one_line;
use crate::workflow_builder::{Design, Step};

/// Endings that make a dotted word a file or a host, not a function.
const NOT_FUNCTIONS: [&str; 14] = [
    "com", "org", "net", "io", "gov", "int", "example", "test", "js", "json", "csv", "xlsx",
    "yaml", "md",
];

pub(super) fn faults(request: &str, design: &Design) -> Vec<String> {
    let request = one_line(request);
    let mut faults: Vec<String> =
        design.steps.iter().flat_map(|step| step_faults(&request, step)).collect();
    let quotes: Vec<String> =
        design.steps.iter().flat_map(|step| &step.verbatim).map(|it| one_line(it)).collect();
    let functions: Vec<&str> = calls(&request).collect();
    for name in technical_names(&request) {
        // "each" in a sentence is not `each()`.
        let is_function = functions.contains(&name);
        let is_quoted = |quote: &String| {
            if is_function { calls(quote).any(|it| it == name) } else { mentions(quote, name) }
        };
        if !quotes.iter().any(is_quoted) && (is_function || !is_in_a_contract(design, name)) {
            faults.push(format!(
                "the request names `{name}`, and no step is told; copy the passage that has it into the `verbatim` of the step that it concerns"
            ));
        }
    }
    faults
}

fn step_faults(request: &str, step: &Step) -> Vec<String> {
    let id = &step.id;
    let misquoted = step.verbatim.iter().filter(|quote| !request.contains(&one_line(quote)));
    let misquoted = misquoted
        .map(|quote| format!("`{id}` quotes {quote:?}, which is not in the request word for word"));
    let requirements = [&step.goal].into_iter().chain(&step.must).chain(&step.never);
    let dictated = requirements.filter(|text| dictates_code(request, text)).map(|text| {
        format!("`{id}` is told how to write its code in {text:?}; say what must happen instead")
    });
    misquoted.chain(dictated).collect()
}

/// Whether a requirement holds code, or names a function, that the user did not give.
fn dictates_code(request: &str, text: &str) -> bool {
    let has_syntax = text.contains("=>") || text.contains("```");
    (has_syntax && !request.contains(&one_line(text)))
        || calls(text).any(|name| calls(request).all(|named| named != name))
}

fn is_in_a_contract(design: &Design, name: &str) -> bool {
    let name = name.trim_start_matches("state.");
    design.contracts.iter().any(|contract| {
        let mut codes = contract.fields.iter().flat_map(|field| &field.codes);
        contract.key == name || contract.has_field(name) || codes.any(|code| code.value == name)
    })
}

/// The functions, options and fields that a request names: `each()`, `tracker.import`,
/// `CREATE_AND_UPDATE`, `dateOfBirth`, and whatever it puts in backticks.
fn technical_names(request: &str) -> Vec<&str> {
    let ticked = request.split('`').skip(1).step_by(2).filter(|text| !text.contains(' '));
    let prose = request.split(' ').filter(|word| !word.contains("://") && !word.contains('@'));
    let spelled =
        prose.flat_map(|word| word.split(|c| !is_name_char(c))).map(|word| word.trim_matches('.'));
    let mut names: Vec<&str> =
        calls(request).chain(spelled.filter(|word| is_spelled_as_code(word))).collect();
    names.extend(ticked.map(|text| text.trim_end_matches("()")).filter(|text| !text.is_empty()));
    names.sort_unstable();
    names.dedup();
    names
}

/// The names that stand right before a bracket. The "(s)" of "patient(s)" is a plural.
fn calls(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices('(').filter_map(|(at, _)| {
        let name = text[..at].rsplit(|c| !is_name_char(c)).next()?.trim_start_matches('.');
        let is_plural =
            ["(s)", "(es)", "(ren)"].iter().any(|ending| text[at..].starts_with(ending));
        (name.starts_with(|c: char| c.is_ascii_lowercase()) && !name.ends_with('.') && !is_plural)
            .then_some(name)
    })
}

fn is_spelled_as_code(word: &str) -> bool {
    if let Some((_, last)) = word.rsplit_once('.') {
        let is_name =
            |part: &str| part.len() > 1 && part.starts_with(|c: char| c.is_ascii_lowercase());
        return word.split('.').all(is_name) && !NOT_FUNCTIONS.contains(&last);
    }
    let is_snake = word.contains('_') && word.contains(|c: char| c.is_ascii_alphabetic());
    // One small letter first is a brand, as in "mHealth".
    let is_camel = word.starts_with(|c: char| c.is_ascii_lowercase())
        && word.find(|c: char| c.is_ascii_uppercase()).is_some_and(|at| at > 1);
    is_snake || is_camel
}

fn is_name_char(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_' || letter == '.'
}

/// Whether `text` has `name` as a whole word.
fn mentions(text: &str, name: &str) -> bool {
    let is_word_char = |c: char| c.is_ascii_alphanumeric() || c == '_';
    text.match_indices(name).any(|(at, _)| {
        !text[..at].ends_with(is_word_char) && !text[at + name.len()..].starts_with(is_word_char)
    })
}
