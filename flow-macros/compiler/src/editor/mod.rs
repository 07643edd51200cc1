//! What `preflow check` and an editor ask about a flow. Offsets count bytes of the text that was parsed.
//!
//! A token's span means something only until the next file is parsed, so [`parse`] turns each one that
//! will be needed into offsets.

mod describe;
mod fault;
mod layout;
mod names;
mod offers;
mod options;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use proc_macro2::{Group, TokenStream, TokenTree};

pub use self::describe::{Description, Role};
pub use self::fault::{Fault, Repair};
use self::layout::Layout;
pub use self::names::{Occurrence, Symbol};
pub use self::offers::{Cursor, Need, Purpose};
use crate::compile::{Compiled, compile};
use crate::diagnostic::{Code, Diagnostic, Place};
use crate::embed::cfg::Cfg;
use crate::embed::items::items;
use crate::embed::{Found, may_hold_flow, modules};

/// Some bytes of a text, and what is to replace them.
pub type TextEdit = (Range<usize>, String);

/// One `flow!`, compiled, with the place of all that is in it.
pub struct Analysis {
    /// The flow.
    pub compiled: Rc<Compiled>,
    /// Its brackets, and all between them.
    pub span: Range<usize>,
    /// Its errors and warnings.
    pub faults: Vec<Fault>,
    cfg: Cfg,
    layout: Layout,
    /// In the order of the text.
    occurrences: Vec<Occurrence>,
    /// The name of the program, of each node, and of each template.
    program: Range<usize>,
    nodes: Vec<Range<usize>>,
    templates: Vec<Range<usize>>,
}

/// The flows in the text of a Rust file, which has no byte order mark and no CRLF.
///
/// # Errors
///
/// If it may hold a flow, and its brackets or quotes do not pair up.
pub fn parse(text: &Rc<str>) -> Result<Vec<Analysis>, Box<Fault>> {
    if !may_hold_flow(text) {
        return Ok(Vec::new());
    }
    let flows = match text.parse::<TokenStream>() {
        Ok(tokens) => {
            let flows = items(tokens).flows.into_iter().filter(|(body, _)| !is_pattern(body));
            Ok(flows.map(|(body, cfg)| Analysis::of(text, &body, cfg)).collect())
        }
        Err(error) => {
            let unpaired =
                Diagnostic::new(Code::Syntax, error.span(), "this file is not valid Rust")
                    .help("look for a bracket, a quote or a comment that is not closed");
            Err(Box::new(Fault::of_message(&unpaired.to_string(), range(unpaired.place))))
        }
    };
    // proc-macro2 would otherwise keep every version of the file that was ever typed.
    proc_macro2::extra::invalidate_current_thread_spans();
    flows
}

/// The file of each `mod name;` in a Rust file.
pub fn modules_of(file: &Path) -> Vec<PathBuf> {
    modules::declared_by(file).map(|(file, _)| file).collect()
}

impl Analysis {
    fn of(text: &Rc<str>, body: &Group, cfg: Cfg) -> Self {
        let (compiled, layout) = (compile(body.stream()), Layout::of(text, body));
        let (flow, open) = (&compiled.flow, body.span_open().byte_range());
        Self {
            span: body.span().byte_range(),
            faults: compiled.diagnostics.iter().map(|it| Fault::of(it, &layout, &open)).collect(),
            program: flow.program.name.as_ref().map_or(open, range),
            nodes: flow.nodes.iter().map(|node| range(node.place)).collect(),
            templates: flow.templates.iter().map(|template| range(&template.name)).collect(),
            occurrences: names::occurrences(flow, text),
            compiled: compiled.into(),
            cfg,
            layout,
        }
    }

    /// The flow as the build would find it in `file`.
    pub fn found(&self, file: &Path) -> Found {
        Found { file: file.to_owned(), compiled: self.compiled.clone(), cfg: self.cfg.clone() }
    }

    /// The program's name, in kebab-case.
    pub fn name(&self) -> String {
        self.compiled.flow.name()
    }

    /// Whether every name and type in it is known, so that prompts can be checked against it.
    pub fn is_well_formed(&self) -> bool {
        self.compiled.well_formed
    }

    /// Where the task or template of this name is, in kebab-case, or else the program's name.
    pub fn place_of(&self, item: Option<&str>) -> Range<usize> {
        let templates = self.compiled.flow.templates.iter().zip(&self.templates);
        let mut templates = templates.filter(|(it, _)| Some(&*it.name.dashed()) == item);
        let task = item.and_then(|item| self.task_named(item)).map(|task| &self.nodes[task]);
        task.or_else(|| Some(templates.next()?.1)).unwrap_or(&self.program).clone()
    }

    fn task_named(&self, name: &str) -> Option<usize> {
        let (flow, name) = (&self.compiled.flow, name.replace('-', "_"));
        flow.tasks().map(|(id, _)| id).find(|&id| flow.nodes[id].name == name)
    }

    /// Its error if no call of `embed` finds it.
    pub fn unembedded(&self) -> Option<Fault> {
        let flow = &self.compiled.flow;
        (self.is_well_formed() && flow.has_prompts()).then(|| {
            Fault::of_message(&crate::embed::not_embedded(&flow.name()), self.program.clone())
        })
    }
}

/// Whether it is a part of a `macro_rules!`, and so is no flow yet.
fn is_pattern(body: &Group) -> bool {
    let (mut tokens, mut has_variable) = (Vec::from_iter(body.stream()), false);
    while let Some(token) = tokens.pop() {
        match token {
            TokenTree::Group(group) => tokens.extend(group.stream()),
            TokenTree::Punct(punct) => has_variable |= punct.as_char() == '$',
            _ => {}
        }
    }
    has_variable
}

fn range(place: impl Into<Place>) -> Range<usize> {
    let Place { start, end } = place.into();
    let start = start.byte_range();
    start.start..end.byte_range().end.max(start.end)
}
