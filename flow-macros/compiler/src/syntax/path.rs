//! Parses a path: names joined by dots.

use super::{Cursor, Path, Result, deeper, error};

pub(super) fn path(input: &mut Cursor) -> Result<Path> {
    let mut path = Path { first: input.word("a name")?, rest: Vec::new() };
    // `prev key` and `rounds key` are how the reads are written, so they will do here too. But `rounds`
    // may be a value's name, with a word of a block's header after it.
    let is_read = |next: String| match path.first.text.as_str() {
        "rounds" => !["until", "when", "or", "and", "limit", "in"].contains(&next.as_str()),
        first => first == "prev",
    };
    if input.word_at(0).is_some_and(is_read) {
        path.rest.push(input.word("a key")?);
    }
    while input.eat(".") {
        path.rest.push(input.word("the name of a field")?);
        deeper(path.rest.len() - 1, "this path", path.place())?;
    }
    if input.at("?") {
        return Err(error(input.span(), "a `?` belongs in a task's reads, and not here")
            .help("remove it; a test of an absent value is false")
            .or_erase());
    }
    Ok(path)
}
