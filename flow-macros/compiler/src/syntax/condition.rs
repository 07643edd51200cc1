//! Parses conditions and paths.

use proc_macro2::{Delimiter, TokenTree};

use super::{
    Condition, Cursor, Expression, Operand, Operator, Path, Result, Variant, deeper, error,
};
use crate::diagnostic::{Code, Diagnostic};

const USE_A_RUST_TASK: &str = "let a Rust task work it out and own the result, then test that";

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

fn is_compared_literal(input: &Cursor) -> bool {
    let at = usize::from(input.at("-"));
    matches!(input.peek(at), Some(TokenTree::Literal(_)))
        && ["<", ">", "==", "!="].iter().any(|symbol| input.punct_at(at + 1, symbol))
}

fn matches(input: &mut Cursor) -> Result<Expression> {
    let tested = operand(input)?;
    if !input.eat(",") {
        return Err(input.expected("`,`").help(format!("write `matches!({tested}, A | B)`")));
    }
    input.eat("|");
    let mut patterns = vec![pattern(input, &tested)?];
    while input.eat("|") {
        patterns.push(pattern(input, &tested)?);
    }
    if input.at_word("if") {
        return Err(error(input.span(), "`matches!` takes no guard in a flow")
            .help(format!("join a second test with `&&`, and name a field as `{tested}.field`")));
    }
    Ok(Expression::OneOf(tested, patterns))
}

/// A variant or a text. A variant may be followed by `{ .. }`, as in Rust.
fn pattern(input: &mut Cursor, tested: &Operand) -> Result<Operand> {
    let pattern = operand(input)?;
    if let Operand::Number(number) = &pattern {
        let message = "`matches!` takes variants or texts, and no numbers";
        return Err(Diagnostic::new(Code::WrongType, number.place, message)
            .help(format!("compare it: `{tested} == {pattern}`, or `{tested} >= {pattern}`")));
    }
    let span = input.span();
    if let Some(mut fields) = input.enter(Delimiter::Brace)
        && !(fields.eat("..") && fields.is_empty())
    {
        return Err(error(span, "a pattern in a flow binds no fields")
            .help(format!("write `{pattern}` alone, and name a field as `{tested}.field`")));
    }
    Ok(pattern)
}

/// A value by itself, a method of it, or a comparison.
fn test(input: &mut Cursor) -> Result<Expression> {
    let start = input.at;
    if let Ok(mut path) = path(input)
        && path.rest.pop().is_some_and(|method| method.text == "is_empty")
        && let Some(arguments) = input.enter(Delimiter::Parenthesis)
    {
        return arguments.finish().map(|()| Expression::Empty(path));
    }
    input.at = start;
    let left = operand(input)?;
    let negated = input.eat("!=");
    let Some(operator) = (if negated { Some(Operator::Equal) } else { operator(input)? }) else {
        return match left {
            Operand::Path(path) => Ok(Expression::True(path)),
            other => Err(input.expected("a comparison").help(match other {
                Operand::Length(_) => format!("write it like `{other} > 0`"),
                _ => format!("write it like `kind == {other}`"),
            })),
        };
    };
    if let Some(word @ ("true" | "false")) = input.word_at(0).as_deref() {
        let not = if negated == (word == "true") { "!" } else { "" };
        return Err(wrong_type(input, "a `bool` is tested by itself, not compared")
            .help(format!("write `{not}{left}`")));
    }
    let right = operand(input)?;
    let span = input.span();
    if let Some(next) = self::operator(input)? {
        let (first, next) = (operator.symbol(), next.symbol());
        return Err(error(span, "comparisons cannot be chained")
            .help(format!("write `{left} {first} {right} && {right} {next} …`")));
    }
    let test = match operator {
        Operator::Equal => Expression::OneOf(left, vec![right]),
        _ => Expression::Order(left, operator, right),
    };
    Ok(if negated { test.negated() } else { test })
}

/// Any but `!=`.
fn operator(input: &mut Cursor) -> Result<Option<Operator>> {
    use Operator::{AtLeast, AtMost, Equal, Greater, Less};
    for (typo, meant) in [("=>", ">="), ("=<", "<="), ("<>", "!="), ("===", "==")] {
        if input.at(typo) {
            let message = format!("`{typo}` is no comparison");
            return Err(error(input.span(), message).help(format!("write `{meant}`")));
        }
    }
    let found =
        [Equal, AtMost, AtLeast, Less, Greater].into_iter().find(|it| input.eat(it.symbol()));
    if found.is_none() && input.at("=") { Err(input.expected("`==`")) } else { Ok(found) }
}

fn operand(input: &mut Cursor) -> Result<Operand> {
    let operand = if let Ok(text) = input.text("") {
        Operand::Text(text)
    } else if input.word_at(0).is_none() {
        Operand::Number(input.numeral("a variant, a number, a text in double quotes or a value")?)
    } else if input.punct_at(1, "::") {
        Operand::Variant(variant(input)?)
    } else {
        value(input)?
    };
    if ["+", "-", "*", "/", "%"].iter().any(|symbol| input.at(symbol)) {
        return Err(wrong_type(input, "a condition cannot compute").help(USE_A_RUST_TASK));
    }
    Ok(operand)
}

/// A path, or its length.
fn value(input: &mut Cursor) -> Result<Operand> {
    let mut path = path(input)?;
    let Some(arguments) = input.enter(Delimiter::Parenthesis) else {
        return Ok(Operand::Path(path));
    };
    let Some(method) = path.rest.pop() else {
        let help = match path.first.text.as_str() {
            "len" => "write it like `list.len()`",
            "Some" => "write the value alone; a test of an absent value is false",
            _ => USE_A_RUST_TASK,
        };
        return Err(error(path.place(), format!("a condition cannot call `{path}`")).help(help));
    };
    let help = match method.text.as_str() {
        "len" => return arguments.finish().map(|()| Operand::Length(path)),
        "is_some" => format!("write `has({path})`"),
        "is_none" => format!("write `!has({path})`"),
        "count" | "length" | "size" => format!("write `{path}.len()`"),
        _ => USE_A_RUST_TASK.to_owned(),
    };
    Err(error(&method, format!("a condition cannot call `{method}`")).help(help))
}

/// The last two words of a path with `::`.
fn variant(input: &mut Cursor) -> Result<Variant> {
    let first = input.word("a variant")?;
    let mut variant = Variant { qualifier: first.clone(), name: first };
    while input.eat("::") {
        variant = Variant { qualifier: variant.name, name: input.word("a variant")? };
    }
    Ok(variant)
}

fn wrong_type(input: &Cursor, message: &str) -> Diagnostic {
    Diagnostic::new(Code::WrongType, input.span(), message)
}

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
            .help("remove it; a test of an absent value is false"));
    }
    Ok(path)
}
