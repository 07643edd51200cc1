//! Finds the paths that lead to the crate root. It reads tokens, so that it also sees into macros.

use proc_macro2::TokenTree::{self, Group, Ident, Literal, Punct};
use proc_macro2::{Delimiter, TokenStream};

use crate::sources::unraw;

/// What a path names in the crate root.
pub(crate) enum Target {
    /// The path goes on after this name, as in `crate::flow::Task`.
    Prefix(String),
    /// The path ends with this name, as in `crate::Error`.
    Item(String),
    /// A macro that is called with no path, which `#[macro_use]` may have brought in.
    Macro(String),
    /// All of it, through a glob or an alias of the root.
    Everything,
}

/// Collects each target, with its line.
pub(crate) struct Finder<'a> {
    /// The names that `extern crate self as NAME` gives the crate.
    pub(crate) aliases: &'a [String],
    pub(crate) found: Vec<(Target, usize)>,
}

impl Finder<'_> {
    /// Reads code that is `depth` modules below the root.
    pub(crate) fn scan(&mut self, code: TokenStream, depth: usize) {
        let tokens = Vec::from_iter(code);
        for (at, token) in tokens.iter().enumerate() {
            match (&tokens[..at], token, &tokens[at + 1..]) {
                ([.., Ident(word), Ident(_)], Group(body), _) if word == "mod" => {
                    self.scan(body.stream(), depth + 1);
                }
                ([.., mark] | [.., mark, Punct(_)], Group(attribute), _)
                    if is(mark, '#') && attribute.delimiter() == Delimiter::Bracket =>
                {
                    self.scan_strings(attribute.stream(), depth);
                    self.scan(attribute.stream(), depth);
                }
                (_, Group(group), _) => self.scan(group.stream(), depth),
                (before, Ident(name), [bang, Group(_), ..]) if is(bang, '!') => {
                    let is_bare = !before.last().is_some_and(|last| is(last, ':'));
                    self.found.extend(is_bare.then(|| (Target::Macro(unraw(name)), line(token))));
                }
                (_, Ident(name), _) if name == "self" || name == "super" || self.is_crate(name) => {
                    self.follow(&tokens[at..], depth);
                }
                _ => {}
            }
        }
    }

    /// Reads the strings in an attribute as code, since derives take paths that way.
    fn scan_strings(&mut self, attribute: TokenStream, depth: usize) {
        let tokens = Vec::from_iter(attribute);
        for (at, token) in tokens.iter().enumerate() {
            match (&tokens[..at], token) {
                ([.., Ident(key)] | [.., Ident(key), Punct(_)], _) if key == "doc" => {}
                (_, Group(group)) => self.scan_strings(group.stream(), depth),
                (_, Literal(literal)) => {
                    let syn::Lit::Str(text) = syn::Lit::new(literal.clone()) else { continue };
                    // Each token gets the string's own position. Prose may fail to parse.
                    self.scan(text.parse().unwrap_or_default(), depth);
                }
                _ => {}
            }
        }
    }

    /// Follows a path or a `use` tree, from a module that is `depth` below the root.
    fn follow(&mut self, path: &[TokenTree], depth: usize) {
        match path {
            [Ident(name), rest @ ..] if self.is_crate(name) => self.follow_rest(rest, 0),
            [Ident(name), rest @ ..] if name == "self" => self.follow_rest(rest, depth),
            [Ident(name), rest @ ..] if name == "super" && depth > 0 => {
                self.follow_rest(rest, depth - 1);
            }
            [Group(group), ..] if group.delimiter() == Delimiter::Brace => {
                let trees = Vec::from_iter(group.stream());
                trees.split(|token| is(token, ',')).for_each(|tree| self.follow(tree, depth));
            }
            [first @ Ident(name), rest @ ..] if depth == 0 => {
                let target =
                    if after_colons(rest).is_some() { Target::Prefix } else { Target::Item };
                self.found.push((target(unraw(name)), line(first)));
            }
            [star, ..] if depth == 0 && is(star, '*') => {
                self.found.push((Target::Everything, line(star)));
            }
            _ => {}
        }
    }

    fn follow_rest(&mut self, rest: &[TokenTree], depth: usize) {
        match (after_colons(rest), rest) {
            (Some(path), _) => self.follow(path, depth),
            (None, [first @ Ident(word), ..]) if depth == 0 && word == "as" => {
                self.found.push((Target::Everything, line(first)));
            }
            _ => {}
        }
    }

    fn is_crate(&self, name: &syn::Ident) -> bool {
        name == "crate" || self.aliases.iter().any(|alias| name == alias)
    }
}

fn after_colons(tokens: &[TokenTree]) -> Option<&[TokenTree]> {
    match tokens {
        [first, second, rest @ ..] if is(first, ':') && is(second, ':') => Some(rest),
        _ => None,
    }
}

fn is(token: &TokenTree, mark: char) -> bool {
    matches!(token, Punct(punct) if punct.as_char() == mark)
}

fn line(token: &TokenTree) -> usize {
    token.span().start().line
}
