//! Conditions: parsing them, and printing them as a person would write them.

use std::fmt::{self, Display};

use proc_macro2::{Delimiter, TokenTree};

use super::{Condition, Cursor, Expression, Path, Result, Variant, deeper, error};
use crate::diagnostic::{Code, Diagnostic};

const USE_A_RUST_TASK: &str = "let a Rust task work it out and own a `bool`, then test that";

pub(super) fn condition(input: &mut Cursor) -> Result<Condition> {
    let start = input.at;
    let expression = any(input, 0)?;
    Ok(Condition { expression, place: input.place_since(start) })
}

fn any(input: &mut Cursor, depth: usize) -> Result<Expression> {
    let expression = joined(input, "||", Expression::Any, |input| {
        joined(input, "&&", Expression::All, |input| operand(input, depth))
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

fn operand(input: &mut Cursor, depth: usize) -> Result<Expression> {
    let span = input.span();
    if input.eat("!") {
        return Ok(operand(input, deeper(depth, "this condition", span)?)?.negated());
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

fn matches(input: &mut Cursor) -> Result<Expression> {
    let path = path(input)?;
    if !input.eat(",") {
        return Err(input.expected("`,`").help(format!("write `matches!({path}, A | B)`")));
    }
    input.eat("|");
    let mut variants = vec![variant(input, &path)?];
    while input.eat("|") {
        variants.push(variant(input, &path)?);
    }
    Ok(Expression::OneOf(path, variants))
}

/// A path, and the method or comparison that may follow it.
fn test(input: &mut Cursor) -> Result<Expression> {
    let mut path = path(input)?;
    if let Some(arguments) = input.enter(Delimiter::Parenthesis) {
        let Some(method) = path.rest.pop() else {
            let message = format!("a condition cannot call `{path}`");
            return Err(error(path.place(), message).help(USE_A_RUST_TASK));
        };
        let help = match method.text.as_str() {
            "is_empty" => return arguments.finish().map(|()| Expression::Empty(path)),
            "is_some" => format!("write `has({path})`"),
            "is_none" => format!("write `!has({path})`"),
            "len" => {
                format!("write `{path}.is_empty()` or `!{path}.is_empty()`, or {USE_A_RUST_TASK}")
            }
            _ => USE_A_RUST_TASK.to_owned(),
        };
        return Err(error(&method, format!("a condition cannot call `{method}`")).help(help));
    }
    let equal = input.eat("==");
    if equal || input.eat("!=") {
        if let Some(word @ ("true" | "false")) = input.word_at(0).as_deref() {
            let not = if equal == (word == "true") { "" } else { "!" };
            return Err(wrong_type(input, "a `bool` is tested by itself, not compared")
                .help(format!("write `{not}{path}`")));
        }
        let variant = variant(input, &path)?;
        let test = Expression::OneOf(path, vec![variant]);
        return Ok(if equal { test } else { test.negated() });
    }
    if input.at("=") {
        return Err(input.expected("`==`"));
    }
    if ["<", ">", "+", "-", "*", "/", "%"].iter().any(|symbol| input.at(symbol)) {
        return Err(wrong_type(input, "a condition cannot compare or compute numbers")
            .help(USE_A_RUST_TASK));
    }
    Ok(Expression::True(path))
}

fn variant(input: &mut Cursor, path: &Path) -> Result<Variant> {
    if let Some(TokenTree::Literal(_)) = input.peek(0) {
        return Err(wrong_type(input, "a condition compares only with a variant of an enum").help(
            format!("name a variant, with no quotes; if `{path}` is no enum, {USE_A_RUST_TASK}"),
        ));
    }
    let mut variant = Variant { qualifier: None, name: input.word("a variant")? };
    while input.eat("::") {
        variant = Variant { qualifier: Some(variant.name), name: input.word("a variant")? };
    }
    if input.at(".") {
        return Err(
            wrong_type(input, "a condition cannot compare two values").help(USE_A_RUST_TASK)
        );
    }
    Ok(variant)
}

fn wrong_type(input: &Cursor, message: &str) -> Diagnostic {
    Diagnostic::new(Code::WrongType, input.span(), message)
}

pub(super) fn path(input: &mut Cursor) -> Result<Path> {
    let mut path = Path { first: input.word("a name")?, rest: Vec::new() };
    // `prev key` is how the read is written, so it will do here too.
    if path.first.text == "prev" && input.word_at(0).is_some() {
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

impl Expression {
    pub(crate) fn negated(self) -> Self {
        Self::Not(Box::new(self))
    }

    /// Prints it as an operand of `&&` or `||`, or if `tight` of `!`.
    fn operand(&self, tight: bool, in_all: bool) -> String {
        let needs_brackets = match self {
            Self::Any(_) => tight || in_all,
            Self::All(_) => tight,
            Self::Not(inner) => tight && inner.comparison().is_some(),
            _ => tight && self.comparison().is_some(),
        };
        if needs_brackets { format!("({self})") } else { self.to_string() }
    }

    fn comparison(&self) -> Option<(&Path, &Variant)> {
        match self {
            Self::OneOf(path, variants) if variants.len() == 1 => Some((path, &variants[0])),
            _ => None,
        }
    }
}

impl Display for Expression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let join = |parts: &[Self], in_all, symbol| {
            parts.iter().map(|part| part.operand(false, in_all)).collect::<Vec<_>>().join(symbol)
        };
        match self {
            Self::Not(inner) => match inner.comparison() {
                Some((path, variant)) => write!(f, "{path} != {}", variant.name),
                None => write!(f, "!{}", inner.operand(true, false)),
            },
            Self::All(parts) => f.write_str(&join(parts, true, " && ")),
            Self::Any(parts) => f.write_str(&join(parts, false, " || ")),
            Self::True(path) => path.fmt(f),
            Self::OneOf(path, variants) => {
                let names: Vec<_> =
                    variants.iter().map(|variant| variant.name.to_string()).collect();
                match names.as_slice() {
                    [name] => write!(f, "{path} == {name}"),
                    names => write!(f, "matches!({path}, {})", names.join(" | ")),
                }
            }
            Self::Has(path) => write!(f, "has({path})"),
            Self::Empty(path) => write!(f, "{path}.is_empty()"),
        }
    }
}

impl Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.first.fmt(f)?;
        self.rest.iter().try_for_each(|name| write!(f, ".{name}"))
    }
}
