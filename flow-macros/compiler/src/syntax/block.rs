//! The headers of `for` and `repeat`.

use super::condition::condition;
use super::path::path;
use super::{Bound, Condition, Cursor, Kind, Pace, Path, Result, error};
use crate::diagnostic::{Code, Diagnostic, Place};

/// All up to the brace: what the block does, where it says so, and its `when`.
pub(super) fn header(input: &mut Cursor) -> Result<(Kind, Place, Option<Condition>)> {
    let start = input.at;
    let mut kind = if input.eat_word("for") { for_header(input)? } else { repeat_header(input)? };
    let place = input.place_since(start);
    let when = input.eat_word("when").then(|| {
        input.eat(":");
        condition(input)
    });
    let when = when.transpose()?;
    let start = input.at;
    let found = pace(input)?;
    let (written, at) = (input.since(start), input.place_since(start));
    match (&mut kind, found) {
        (_, Pace::Together) => {}
        (Kind::For { .. }, _) if input.at_word("when") => {
            return Err(error(at, format!("`{written}` comes after the block's `when`"))
                .help(format!("write `for … when … {written} {{`")));
        }
        (Kind::For { .. }, _) if !matches!(pace(input)?, Pace::Together) => {
            return Err(Diagnostic::new(
                Code::BadBlock,
                at,
                "a `for` takes one `limit` or `in order`",
            )
            .note("`in order` takes one item at a time")
            .help("remove one of the two")
            .or_erase());
        }
        (Kind::For { pace, .. }, found) => *pace = found,
        _ => {
            return Err(Diagnostic::new(
                Code::BadBlock,
                at,
                format!("only a `for` takes `{written}`"),
            )
            .help("remove it; the rounds of a `repeat` always run one after another")
            .or_erase());
        }
    }
    Ok((kind, place, when))
}

fn for_header(input: &mut Cursor) -> Result<Kind> {
    let help = "a `for` is written `for item in list { … }`";
    let item = input.name("a name for the item").map_err(|error| error.or_help(help))?;
    if !input.eat_word("in") {
        return Err(input.expected("`in`").help(help));
    }
    let list = path(input).map_err(|error| error.or_help(help))?;
    Ok(Kind::For { item, list, pace: Pace::Together })
}

fn pace(input: &mut Cursor) -> Result<Pace<Path>> {
    if input.eat_word("limit") {
        input.eat(":");
        let zero = "a `limit` of 0 would start no item";
        let limit = bound(input, "the most items at once", zero);
        return limit.map(Pace::Limit).map_err(|error| error.or_help("write it like `limit 4`"));
    }
    if input.eat_word("in") {
        let in_order = input.eat_word("order").then_some(Pace::InOrder);
        return in_order.ok_or_else(|| input.expected("`order`").help("write `in order`"));
    }
    let help = match input.word_at(0).as_deref() {
        Some("in_order" | "ordered" | "order" | "sequential" | "sequentially") => {
            "write `in order`"
        }
        Some("max" | "parallel" | "concurrency" | "jobs") => "write it like `limit 4`",
        _ => return Ok(Pace::Together),
    };
    Err(input.expected("`when`, `limit`, `in order` or `{`").help(help))
}

fn repeat_header(input: &mut Cursor) -> Result<Kind> {
    let help = "a `repeat` is written `repeat 3 until verdict.passed { … }`";
    let what = "the most rounds to run";
    input.skip();
    if input.at_word("until") && input.word_at(1).is_none_or(|word| word != "until") {
        return Err(input.expected(what).help(help));
    }
    let rounds = bound(input, what, "a `repeat` runs at least one round");
    let rounds = rounds.map_err(|error| error.or_help(help))?;
    if !input.eat_word("until") {
        return Err(input.expected("`until`").help(help));
    }
    let until = condition(input)?;
    let or_continue = input.eat_word("or");
    if or_continue && !input.eat_word("continue") {
        return Err(input.expected("`continue`").help("to join two conditions, write `||`"));
    }
    Ok(Kind::Repeat { rounds, until, or_continue })
}

/// `zero` says what is wrong with 0.
fn bound(input: &mut Cursor, what: &str, zero: &str) -> Result<Bound<Path>> {
    if input.word_at(0).is_some() {
        return path(input).map(Bound::Given);
    }
    let span = input.span();
    match input.number(what)? {
        0 => Err(Diagnostic::new(Code::BadBlock, span, zero).help("write 1 or more")),
        count => Ok(Bound::Fixed(count)),
    }
}
