//! Parses the logic that joins the tests of a condition.

use proc_macro2::Delimiter;

use super::comparison::{is_compared_literal, matches, test};
use super::path::path;
use super::{Condition, Cursor, Expression, Result, deeper, error};

pub(super) fn condition(input: &mut Cursor) -> Result<Condition> {
    let start = input.at;
    let expression = any(input, 0)?;
    Ok(Condition { expression, place: input.place_since(start) })
}

fn any(input: &mut Cursor, depth: usize) -> Result<Expression> {
    let expression = joined(input, "||", Expression::Any, |input| {
        joined(input, "&&", Expression::All, |input| unary(input, depth))
    })?;
    let before_brace = input.group_at(1, Delimiter::Brace) || input.group_at(2, Delimiter::Brace);
    let or_continue = before_brace || input.word_at(1).is_some_and(|word| word == "continue");
    if input.at_word("and") || input.at("&") {
        Err(input.expected("`&&`"))
    } else if input.at_word("or") && !or_continue {
        Err(input.expected("`||`"))
    } else if input.at("|") {
        Err(input.expected("`||`").help("for several variants, write `matches!(x, A | B)`"))
    } else {
        Ok(expression)
    }
}

fn joined(
    input: &mut Cursor,
    symbol: &str,
    join: fn(Vec<Expression>) -> Expression,
    part: impl Fn(&mut Cursor) -> Result<Expression>,
) -> Result<Expression> {
    let first = part(input)?;
    if !input.at(symbol) {
        return Ok(first);
    }
    let mut parts = vec![first];
    while input.eat(symbol) {
        parts.push(part(input)?);
    }
    Ok(join(parts))
}

fn unary(input: &mut Cursor, depth: usize) -> Result<Expression> {
    let span = input.span();
    if input.eat("!") {
        let is_bare = !input.group_at(0, Delimiter::Parenthesis) && !input.at("!");
        return match unary(input, deeper(depth, "this condition", span)?)? {
            order @ Expression::Order(..) if is_bare => {
                Err(error(span, "a `!` before a comparison needs parentheses")
                    .help(format!("write `!({order})`")))
            }
            inner => Ok(inner.negated()),
        };
    }
    if let Some(mut inside) = input.enter(Delimiter::Parenthesis) {
        let expression = any(&mut inside, deeper(depth, "this condition", span)?)?;
        return inside.finish().map(|()| expression);
    }
    match input.word_at(0).as_deref() {
        Some("has") if input.group_at(1, Delimiter::Parenthesis) => {
            input.skip();
            arguments(input, |inside| path(inside).map(Expression::Has))
        }
        Some("matches") if input.punct_at(1, "!") && !input.punct_at(1, "!=") => {
            input.at += 2;
            arguments(input, matches)
        }
        Some("not") if input.word_at(1).is_some() => Err(input.expected("`!`")),
        None if is_compared_literal(input) => test(input),
        None | Some("true" | "false") => Err(input
            .expected("a condition")
            .help("test a value, with no quotes round it: `flags.x`, `has(key)`, `kind == Bug`")),
        Some(_) => test(input),
    }
}

fn arguments(
    input: &mut Cursor,
    read: fn(&mut Cursor) -> Result<Expression>,
) -> Result<Expression> {
    let mut inside = input.enter(Delimiter::Parenthesis).ok_or_else(|| input.expected("`(`"))?;
    let expression = read(&mut inside)?;
    inside.eat(",");
    inside.finish().map(|()| expression)
}
