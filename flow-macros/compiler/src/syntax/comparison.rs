//! Parses the single tests of a condition: a value by itself, its methods, comparisons and `matches!`.

use proc_macro2::{Delimiter, TokenTree};

use super::path::path;
use super::{Cursor, Expression, Operand, Operator, Path, Result, Variant, error};
use crate::diagnostic::{Code, Diagnostic};

const USE_A_RUST_TASK: &str = "let a Rust task work it out and own the result, then test that";

pub(super) fn is_compared_literal(input: &Cursor) -> bool {
    let at = usize::from(input.at("-"));
    matches!(input.peek(at), Some(TokenTree::Literal(_)))
        && ["<", ">", "==", "!="].iter().any(|symbol| input.punct_at(at + 1, symbol))
}

pub(super) fn matches(input: &mut Cursor) -> Result<Expression> {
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
pub(super) fn test(input: &mut Cursor) -> Result<Expression> {
    let left = match term(input)? {
        Term::Operand(left) => left,
        Term::IsEmpty(path) => return Ok(Expression::Empty(path)),
    };
    if !matches!(input.peek(0), Some(TokenTree::Punct(next)) if "=!<>".contains(next.as_char())) {
        return alone(input, left);
    }
    let negated = input.eat("!=");
    let found = if negated { Some(Operator::Equal) } else { operator(input)? };
    let Some(operator) = found else { return alone(input, left) };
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

/// An operand that no comparison follows.
fn alone(input: &Cursor, operand: Operand) -> Result<Expression> {
    let help = match operand {
        Operand::Path(path) => return Ok(Expression::True(path)),
        Operand::Length(_) => format!("write it like `{operand} > 0`"),
        _ => format!("write it like `kind == {operand}`"),
    };
    Err(input.expected("a comparison").help(help))
}

/// Any but `!=`.
fn operator(input: &mut Cursor) -> Result<Option<Operator>> {
    use Operator::{AtLeast, AtMost, Equal, Greater, Less};
    for (typo, meant) in [("=>", ">="), ("=<", "<="), ("<>", "!="), ("===", "==")] {
        if input.at(typo) {
            let message = format!("`{typo}` is no comparison");
            let start = input.at;
            input.eat(typo);
            return Err(error(input.place_since(start), message).write(meant));
        }
    }
    let found =
        [Equal, AtMost, AtLeast, Less, Greater].into_iter().find(|it| input.eat(it.symbol()));
    if found.is_none() && input.at("=") { Err(input.expected("`==`")) } else { Ok(found) }
}

enum Term {
    Operand(Operand),
    IsEmpty(Path),
}

fn operand(input: &mut Cursor) -> Result<Operand> {
    match term(input)? {
        Term::Operand(operand) => Ok(operand),
        Term::IsEmpty(path) => {
            let message = "`is_empty()` is a test by itself, and is not compared";
            Err(Diagnostic::new(Code::WrongType, path.place(), message)
                .help("join it to another with `&&` or `||`"))
        }
    }
}

fn term(input: &mut Cursor) -> Result<Term> {
    let term = match input.peek(0) {
        Some(TokenTree::Ident(_)) if input.punct_at(1, "::") => {
            Term::Operand(Operand::Variant(variant(input)?))
        }
        Some(TokenTree::Ident(_)) => value(input)?,
        _ => Term::Operand(match input.text("") {
            Ok(text) => Operand::Text(text),
            Err(_) => Operand::Number(
                input.numeral("a variant, a number, a text in double quotes or a value")?,
            ),
        }),
    };
    if matches!(input.peek(0), Some(TokenTree::Punct(next)) if "+-*/%".contains(next.as_char())) {
        return Err(wrong_type(input, "a condition cannot compute").help(USE_A_RUST_TASK));
    }
    Ok(term)
}

/// A path, and the method that may follow it.
fn value(input: &mut Cursor) -> Result<Term> {
    let mut path = path(input)?;
    let Some(arguments) = input.enter(Delimiter::Parenthesis) else {
        return Ok(Term::Operand(Operand::Path(path)));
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
        "len" => return arguments.finish().map(|()| Term::Operand(Operand::Length(path))),
        "is_empty" => return arguments.finish().map(|()| Term::IsEmpty(path)),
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
