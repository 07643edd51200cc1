//! Evaluates the constant expressions that a table is written in, to a tree with no types.

use std::collections::HashMap;
use std::str::FromStr;

use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::{Expr, Item, Lit, Stmt, Token};

/// A literal, a list, a tuple, or a struct or variant with what it holds.
#[derive(Clone, Debug, Default)]
pub(super) struct Term {
    /// A literal's value, a path from inside `__preflow::table`, or the text of code that is not data.
    pub name: String,
    /// What it holds by position.
    pub items: Vec<Term>,
    /// What it holds by name. The base of a struct update is under `..`.
    fields: HashMap<String, Term>,
}

type Constants = HashMap<String, Term>;

impl Term {
    pub(super) fn of(expression: &Expr) -> Self {
        evaluate(expression, &Constants::new())
    }

    /// Takes a field out, if it was written.
    pub(super) fn try_take(&mut self, field: &str) -> Option<Self> {
        self.fields.remove(field)
    }

    pub(super) fn take(&mut self, field: &str) -> Self {
        self.try_take(field).unwrap_or_else(|| panic!("{} has no `{field}`", self.name))
    }

    /// Takes out the first of the items that are left.
    pub(super) fn take_item(&mut self) -> Self {
        self.items.remove(0)
    }

    /// Fails if `read` leaves anything behind, so that nothing in a table goes unread.
    pub(super) fn read<T>(mut self, read: impl FnOnce(&str, &mut Self) -> T) -> T {
        let value = read(&self.name.clone(), &mut self);
        assert!(self.items.is_empty() && self.fields.is_empty(), "{self:?} was not read");
        value
    }

    pub(super) fn text(self) -> &'static str {
        self.name.leak()
    }

    /// A number or a bool.
    pub(super) fn parse<T: FromStr>(self) -> T {
        self.name.parse().unwrap_or_else(|_| panic!("{self:?} is of the wrong type"))
    }

    pub(super) fn list<T>(self, item: impl FnMut(Self) -> T) -> &'static [T] {
        Vec::from_iter(self.items.into_iter().map(item)).leak()
    }

    pub(super) fn option<T>(self, inner: impl FnOnce(Self) -> T) -> Option<T> {
        self.read(|name, term| match name {
            "Some" => Some(inner(term.take_item())),
            "None" => None,
            _ => panic!("{name} is no Option"),
        })
    }
}

fn evaluate(expression: &Expr, constants: &Constants) -> Term {
    let named = |name| Term { name, ..Term::default() };
    let one = |expression: &Expr| evaluate(expression, constants);
    let holding = |name, items: &Punctuated<Expr, Token![,]>| Term {
        items: items.iter().map(one).collect(),
        ..named(name)
    };
    match expression {
        Expr::Lit(literal) => named(match &literal.lit {
            Lit::Str(text) => text.value(),
            Lit::Int(number) => number.base10_digits().to_owned(),
            Lit::Float(number) => number.base10_digits().to_owned(),
            other => code(other),
        }),
        Expr::Unary(negated) => named(format!("-{}", one(&negated.expr).name)),
        Expr::Path(path) => {
            let name = code(path);
            constants.get(&name).cloned().unwrap_or_else(|| named(name))
        }
        Expr::Reference(reference) => one(&reference.expr),
        Expr::MethodCall(call) if call.method == "into" => one(&call.receiver),
        Expr::Closure(closure) if closure.inputs.is_empty() => one(&closure.body),
        Expr::Array(array) => holding(String::new(), &array.elems),
        Expr::Tuple(tuple) => holding(String::new(), &tuple.elems),
        Expr::Call(call) => holding(code(&call.func), &call.args),
        Expr::Macro(call) if code(&call.mac.path) == "::std::vec" => {
            holding(String::new(), &call.mac.parse_body_with(Punctuated::parse_terminated).unwrap())
        }
        Expr::Struct(literal) => {
            let fields = literal.fields.iter().map(|field| (code(&field.member), one(&field.expr)));
            let base = literal.rest.iter().map(|base| ("..".to_owned(), one(base)));
            Term { fields: fields.chain(base).collect(), ..named(code(&literal.path)) }
        }
        Expr::Block(block) => evaluate_block(&block.block.stmts),
        other => named(code(other)),
    }
}

/// Constants, and then an expression.
fn evaluate_block(statements: &[Stmt]) -> Term {
    let mut constants = Constants::new();
    for statement in statements {
        match statement {
            Stmt::Item(Item::Const(item)) => {
                constants.insert(item.ident.to_string(), evaluate(&item.expr, &constants));
            }
            Stmt::Expr(last, None) => return evaluate(last, &constants),
            other => panic!("{} is not data", code(other)),
        }
    }
    panic!("a block has no value")
}

fn code(syntax: &impl ToTokens) -> String {
    let text = syntax.to_token_stream().to_string().replace(' ', "");
    text.trim_start_matches("__preflow::").trim_start_matches("table::").to_owned()
}
