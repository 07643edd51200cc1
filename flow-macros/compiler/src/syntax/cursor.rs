//! A position in a run of tokens, with errors that say what was expected there and what was found.

use proc_macro2::{Delimiter, Spacing, Span, TokenStream, TokenTree};

use super::{Name, Numeral, Result, Text, error};
use crate::diagnostic::{Diagnostic, Edit, Place};

pub(crate) struct Cursor {
    tokens: Vec<TokenTree>,
    pub(super) at: usize,
    /// The closing bracket, and where it is.
    close: Option<(char, Span)>,
}

impl Cursor {
    pub(crate) fn of(stream: TokenStream) -> Self {
        let mut tokens = Vec::new();
        let mut streams = vec![stream.into_iter()];
        while let Some(stream) = streams.last_mut() {
            match stream.next() {
                // What another macro passes on, such as a `$name:ty`, comes in invisible brackets.
                Some(TokenTree::Group(group)) if group.delimiter() == Delimiter::None => {
                    streams.push(group.stream().into_iter());
                }
                Some(token) => tokens.push(token),
                None => drop(streams.pop()),
            }
        }
        Self { tokens, at: 0, close: None }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.at >= self.tokens.len()
    }

    pub(super) fn peek(&self, ahead: usize) -> Option<&TokenTree> {
        self.tokens.get(self.at + ahead)
    }

    pub(super) fn skip(&mut self) {
        self.at = self.tokens.len().min(self.at + 1);
    }

    /// The span of the next token, or of the nearest thing to one.
    pub(super) fn span(&self) -> Span {
        let close = self.close.map(|(_, span)| span);
        self.peek(0).map(TokenTree::span).or(close).unwrap_or_else(|| self.last_span())
    }

    fn last_span(&self) -> Span {
        self.tokens[..self.at].last().map_or_else(Span::call_site, TokenTree::span)
    }

    /// Where the tokens from position `start` up to here are.
    pub(super) fn place_since(&self, start: usize) -> Place {
        let first = self.tokens[start..self.at].first();
        first.map_or(self.span().into(), |first| Place::from(first.span()).to(self.last_span()))
    }

    pub(super) fn since(&self, start: usize) -> TokenStream {
        self.tokens[start..self.at].iter().cloned().collect()
    }

    pub(super) fn expected(&self, what: &str) -> Diagnostic {
        let found = match (self.peek(0), self.close) {
            (Some(TokenTree::Group(group)), _) => format!("`{}`", brackets(group.delimiter()).0),
            (Some(token), _) => format!("`{token}`"),
            (None, Some((close, _))) => format!("`{close}`"),
            (None, None) => "the end of the flow".to_owned(),
        };
        error(self.span(), format!("expected {what}, found {found}"))
    }

    pub(super) fn word_at(&self, ahead: usize) -> Option<String> {
        match self.peek(ahead) {
            Some(TokenTree::Ident(ident)) => Some(ident.to_string()),
            _ => None,
        }
    }

    pub(super) fn at_word(&self, word: &str) -> bool {
        matches!(self.peek(0), Some(TokenTree::Ident(ident)) if ident == word)
    }

    pub(crate) fn eat_word(&mut self, word: &str) -> bool {
        let found = self.at_word(word);
        self.at += usize::from(found);
        found
    }

    pub(super) fn punct_at(&self, ahead: usize, symbol: &str) -> bool {
        symbol.chars().enumerate().all(|(offset, wanted)| {
            let is_last = offset + 1 == symbol.len();
            matches!(self.peek(ahead + offset), Some(TokenTree::Punct(punct))
                if punct.as_char() == wanted && (is_last || punct.spacing() == Spacing::Joint))
        })
    }

    pub(super) fn at(&self, symbol: &str) -> bool {
        self.punct_at(0, symbol)
    }

    pub(crate) fn eat(&mut self, symbol: &str) -> bool {
        let found = self.at(symbol);
        self.at += if found { symbol.len() } else { 0 };
        found
    }

    pub(crate) fn group_at(&self, ahead: usize, delimiter: Delimiter) -> bool {
        matches!(self.peek(ahead), Some(TokenTree::Group(group)) if group.delimiter() == delimiter)
    }

    /// The inside of the brackets that come next, if they do.
    pub(crate) fn enter(&mut self, delimiter: Delimiter) -> Option<Self> {
        let TokenTree::Group(group) = self.peek(0)? else { return None };
        if group.delimiter() != delimiter {
            return None;
        }
        let close = Some((brackets(delimiter).1, group.span_close()));
        let inside = Self { close, ..Self::of(group.stream()) };
        self.skip();
        Some(inside)
    }

    /// Any word, even a keyword of Rust.
    pub(crate) fn word(&mut self, what: &str) -> Result<Name> {
        let Some(TokenTree::Ident(ident)) = self.peek(0) else { return Err(self.expected(what)) };
        let name = Name::new(ident.clone());
        self.skip();
        Ok(name)
    }

    /// A word that is being declared, where people are apt to write a `-`.
    pub(super) fn label(&mut self, what: &str) -> Result<Name> {
        let start = self.at;
        let name = self.word(what)?;
        let mut fixed = name.text.clone();
        while let Some(part) = self.word_at(1).filter(|_| self.at("-")) {
            fixed = format!("{fixed}_{part}");
            self.at += 2;
        }
        if fixed == name.text {
            return Ok(name);
        }
        Err(error(self.place_since(start), "a name in a flow cannot hold a `-`").write(fixed))
    }

    /// A word that becomes a name in Rust.
    pub(super) fn name(&mut self, what: &str) -> Result<Name> {
        let name = self.label(what)?;
        if syn::parse2::<syn::Ident>(TokenTree::from(name.ident.clone()).into()).is_ok() {
            return Ok(name);
        }
        let keyword = error(&name, format!("`{name}` is a keyword of Rust"));
        Err(match name.text.as_str() {
            "_" | "self" | "Self" | "super" | "crate" => keyword.help("choose another name"),
            word => keyword
                .help(format!("write `r#{word}`, which is still `{word}` in prompts and JSON"))
                .or_write(format!("r#{word}")),
        })
    }

    pub(crate) fn literal(&mut self) -> Option<syn::Lit> {
        let Some(TokenTree::Literal(literal)) = self.peek(0) else { return None };
        let literal = syn::Lit::new(literal.clone());
        self.skip();
        Some(literal)
    }

    pub(super) fn text(&mut self, what: &str) -> Result<Text> {
        self.literal_as(what, |literal| match literal {
            syn::Lit::Str(text) => Some(Text { value: text.value(), span: text.span() }),
            _ => None,
        })
    }

    pub(super) fn number(&mut self, what: &str) -> Result<u32> {
        self.literal_as(what, |literal| match literal {
            syn::Lit::Int(number) if number.suffix().is_empty() => number.base10_parse().ok(),
            _ => None,
        })
    }

    /// A number of any kind, with its sign.
    pub(super) fn numeral(&mut self, what: &str) -> Result<Numeral> {
        let start = self.at;
        let sign = if self.eat("-") { "-" } else { "" };
        let digits = self.literal_as(what, |literal| match literal {
            syn::Lit::Int(number) => Some(number.base10_digits().to_owned()),
            syn::Lit::Float(number) => Some(number.base10_digits().to_owned()),
            _ => None,
        })?;
        Ok(Numeral { digits: format!("{sign}{digits}"), place: self.place_since(start) })
    }

    fn literal_as<T>(&mut self, what: &str, read: fn(syn::Lit) -> Option<T>) -> Result<T> {
        let start = self.at;
        self.literal().and_then(read).ok_or_else(|| {
            self.at = start;
            self.expected(what)
        })
    }

    /// The comma after an entry of a list, which the last may lack.
    pub(super) fn comma(&mut self) -> Result<()> {
        if self.is_empty() || self.eat(",") {
            return Ok(());
        }
        let missing = self.expected("`,`").help("put a comma between entries");
        let comma = Edit::Append(self.last_span().into(), ",".to_owned());
        Err(if self.at(";") { missing.or_write(",") } else { missing.fix("Add a `,`", comma) })
    }

    /// All that is left, as a list with commas.
    pub(crate) fn list<T>(
        mut self,
        mut entry: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut entries = Vec::new();
        while !self.is_empty() {
            entries.push(entry(&mut self)?);
            self.comma()?;
        }
        Ok(entries)
    }

    pub(super) fn finish(&self) -> Result<()> {
        let close = self.close.map_or("nothing more".to_owned(), |(close, _)| format!("`{close}`"));
        if self.is_empty() { Ok(()) } else { Err(self.expected(&close)) }
    }

    /// Rust that only rustc need understand: up to the next comma, or the next `name:` if that
    /// comma was forgotten.
    pub(crate) fn rust(&mut self, what: &str) -> Result<(TokenStream, Place)> {
        let start = self.at;
        let mut angles = 0_usize;
        while !self.is_empty() {
            let at_label =
                self.word_at(0).is_some() && self.punct_at(1, ":") && !self.punct_at(1, "::");
            if at_label || self.at(";") || (angles == 0 && self.at(",")) {
                break;
            }
            if self.eat("->") || self.eat("<<") {
                continue;
            }
            angles = (angles + usize::from(self.at("<"))).saturating_sub(usize::from(self.at(">")));
            self.skip();
        }
        if self.at == start {
            return Err(self.expected(what));
        }
        Ok((self.since(start), self.place_since(start)))
    }
}

fn brackets(delimiter: Delimiter) -> (char, char) {
    match delimiter {
        Delimiter::Brace => ('{', '}'),
        Delimiter::Bracket => ('[', ']'),
        Delimiter::Parenthesis | Delimiter::None => ('(', ')'),
    }
}
