//! The first stage: from tokens to a tree. It recovers from each error at the next item or option.

mod attributes;
mod block;
mod call;
mod comparison;
mod condition;
mod cursor;
mod expression;
pub(crate) mod item;
mod path;
pub(crate) mod task;
pub(crate) mod tool;
mod tree;
mod types;

use proc_macro2::TokenStream;

pub(crate) use self::cursor::Cursor;
pub use self::expression::Operator;
pub(crate) use self::expression::*;
pub(crate) use self::tree::*;
pub use self::tree::{Bound, Mode, Name, Options, Pace, Passed};
use crate::diagnostic::{Code, Diagnostic, Place};
use crate::limits;

type Result<T> = std::result::Result<T, Diagnostic>;

/// Parses the inside of a `flow!`, as far as it can be parsed.
pub(crate) fn parse(tokens: TokenStream, diagnostics: &mut Vec<Diagnostic>) -> Flow {
    let mut parser = Parser { flow: Flow::default(), diagnostics, tasks: 0, is_in_inputs: false };
    parser.program_and_items(&mut Cursor::of(tokens));
    parser.flow
}

struct Parser<'a> {
    flow: Flow,
    diagnostics: &'a mut Vec<Diagnostic>,
    tasks: usize,
    is_in_inputs: bool,
}

fn error(place: impl Into<Place>, message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Code::Syntax, place, message)
}

/// One level further into `what`, unless that is too far.
fn deeper(depth: usize, what: &str, place: impl Into<Place>) -> Result<usize> {
    if depth < limits::MAX_NESTING {
        return Ok(depth + 1);
    }
    let message = format!("{what} is nested more than {} levels deep", limits::MAX_NESTING);
    Err(Diagnostic::new(Code::PastLimit, place, message).help("write it with fewer levels"))
}
