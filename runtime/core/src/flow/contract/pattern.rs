//! A schema's regular expressions, matched in time linear in the text.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use regex_automata::meta::Regex;
use regex_syntax::hir::Hir;

/// The patterns of one schema, each compiled when it is first needed.
#[derive(Debug, Default)]
pub(super) struct Patterns(Mutex<HashMap<String, Option<Arc<Regex>>>>);

impl Patterns {
    /// A pattern that cannot be compiled, as one with a look-around cannot, allows any text. To refuse
    /// would leave no reply that could pass.
    pub(super) fn allow(&self, pattern: &str, text: &str) -> bool {
        self.compiled(pattern).is_none_or(|regex| regex.is_match(text))
    }

    fn compiled(&self, pattern: &str) -> Option<Arc<Regex>> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let compile = || Some(Arc::new(Regex::builder().build_from_hir(&parse(pattern)?).ok()?));
        known.entry(pattern.to_owned()).or_insert_with(compile).clone()
    }
}

/// Parses a pattern as JSON Schema means it, with `\d`, `\w` and `\b` for ASCII alone.
pub(super) fn parse(pattern: &str) -> Option<Hir> {
    let (mut ascii, mut characters) = (String::new(), pattern.chars());
    while let Some(character) = characters.next() {
        if character != '\\' {
            ascii.push(character);
            continue;
        }
        match characters.next()? {
            'd' => ascii.push_str("[0-9]"),
            'D' => ascii.push_str("[^0-9]"),
            'w' => ascii.push_str("[0-9A-Za-z_]"),
            'W' => ascii.push_str("[^0-9A-Za-z_]"),
            'b' => ascii.push_str(r"(?-u:\b)"),
            'B' => ascii.push_str(r"(?-u:\B)"),
            // Rust would read these two as the ends of a word.
            angle @ ('<' | '>') => ascii.push(angle),
            other => ascii.extend(['\\', other]),
        }
    }
    regex_syntax::parse(&ascii).ok()
}
