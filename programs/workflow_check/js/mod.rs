//! Parses job code with oxc, and reduces it to the few forms that matter to the flow of data.

mod brackets;
mod expressions;
mod nesting;
mod patterns;
mod program;
mod statements;
pub(super) mod tree;

use std::mem;

use oxc_allocator::Allocator;
use oxc_parser::ParseOptions;
use oxc_span::{SourceType, Span};
use rustc_hash::FxHashSet;

pub(crate) use nesting::with_stack_for;
use tree::{Expr, Name, Program};

/// The deepest tree that is kept. Everything after the parser recurses on it.
const MAX_DEPTH: usize = 1000;

pub(super) struct SyntaxError {
    pub message: String,
    pub span: Span,
}

/// Parses one piece of code after another. The caller must be inside [`with_stack_for`].
#[derive(Default)]
pub(super) struct Parser {
    arena: Allocator,
    names: Names,
}

/// One copy of each name. The same few come up again and again.
#[derive(Default)]
struct Names(FxHashSet<Name>);

impl Parser {
    /// Parses the body of a job.
    pub(super) fn job(&mut self, code: &str) -> Result<Program, SyntaxError> {
        nesting::check(code)?;
        self.arena.reset();
        let options = ParseOptions { preserve_parens: false, ..ParseOptions::default() };
        let parsed = oxc_parser::Parser::new(&self.arena, code, SourceType::mjs())
            .with_options(options)
            .parse();
        if let Some(error) = parsed.diagnostics.iter().next() {
            let label = error.labels.iter().find(|label| label.primary()).or(error.labels.first());
            let span = label.map(|label| Span::sized(label.offset(), label.len()));
            return Err(SyntaxError {
                message: error.message.to_string(),
                span: span.unwrap_or_default(),
            });
        }
        let mut lowering = Lowering { names: mem::take(&mut self.names), ..Lowering::default() };
        let program = lowering.program(&parsed.program);
        self.names = lowering.names;
        lowering.error.map_or(Ok(program), Err)
    }

    /// Parses the condition of an edge.
    pub(super) fn condition(&mut self, code: &str) -> Result<Expr, SyntaxError> {
        self.job(code)?.into_expression().ok_or_else(|| SyntaxError {
            message: "a condition must be one expression".to_owned(),
            span: Span::sized(0, code.len() as u32),
        })
    }

    pub(super) fn name(&mut self, text: &str) -> Name {
        self.names.get(text)
    }
}

impl Names {
    fn get(&mut self, text: &str) -> Name {
        self.0.get(text).cloned().unwrap_or_else(|| {
            let name = Name::from(text);
            self.0.insert(name.clone());
            name
        })
    }
}

/// Turns oxc's tree into ours.
#[derive(Default)]
struct Lowering {
    names: Names,
    depth: usize,
    error: Option<SyntaxError>,
    function: Enclosing,
    /// How many times `$` has been met.
    lazy_reads: usize,
    /// Whether a call's argument is being read, with no statement in between.
    in_argument: bool,
}

/// What has been seen so far of the innermost function.
#[derive(Default)]
struct Enclosing {
    /// Names declared with `var`, which belong to the whole function.
    vars: Vec<Name>,
    /// The variable that holds its first argument, or the rest of it.
    state: Option<Name>,
    returns_state: bool,
    returns_value: bool,
}

impl Lowering {
    fn refuse(&mut self, span: Span, message: String) {
        self.error.get_or_insert(SyntaxError { message, span });
    }

    /// Goes one level down, unless that is too deep.
    fn nested<T: Default>(&mut self, span: Span, lower: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth == MAX_DEPTH {
            self.refuse(span, format!("the code is nested over {MAX_DEPTH} levels deep"));
            return T::default();
        }
        self.depth += 1;
        let lowered = lower(self);
        self.depth -= 1;
        lowered
    }
}
