//! Each place where a flow declares or uses a name, and what the name stands for.

use std::ops::Range;

use preflow_prompt::editor::{Target as InPrompt, inline_uses, normalize};

use super::{Analysis, TextEdit, range};
use crate::diagnostic::Place;
use crate::interface::{interface, label};
use crate::model::{Flow, Mention, NodeId, Origin, Slot, Target};
use crate::syntax::{Group, Text};

/// Something that a flow declares, by its positions there. Those survive a change of name.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Symbol {
    /// An input, trait, flag or item, or a key as one scope sees it.
    Value(usize),
    /// A task.
    Task(usize),
    /// The file that this task's `prompt` option names, which is named for no task.
    Prompt(usize),
    /// A `template` item.
    Template(usize),
    /// A Rust tool.
    Tool(usize),
    /// A struct or an enum.
    Type(usize),
    /// A field of a struct, or of one or more variants.
    Field(usize, usize),
    /// A variant.
    Variant(usize, usize),
}

/// One name in the text.
#[derive(Clone)]
pub struct Occurrence {
    /// Where it is.
    pub span: Range<usize>,
    /// What it stands for.
    pub symbol: Symbol,
    form: Form,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Declaration,
    Use,
    /// A call's argument, whose name is also that of its value.
    Shorthand(Group),
    /// In the text of a `confirm` or an `ask`, and for a value, whether it is sure there.
    Placeholder(Option<bool>),
}

impl Occurrence {
    /// Whether it is where the name is declared. A key has one such place for each owner.
    pub fn is_declaration(&self) -> bool {
        self.form == Form::Declaration
    }

    /// Whether it also names a callee's parameter.
    pub fn is_argument(&self) -> bool {
        matches!(self.form, Form::Shorthand(_))
    }

    /// Whether it is in a question's text, and so is spelled as in a prompt.
    pub fn is_placeholder(&self) -> bool {
        matches!(self.form, Form::Placeholder(_))
    }

    /// For a value in a question's text, whether it is sure to be there.
    pub fn is_sure(&self) -> Option<bool> {
        if let Form::Placeholder(is_sure) = self.form { is_sure } else { None }
    }
}

pub(super) fn occurrences(flow: &Flow, text: &str) -> Vec<Occurrence> {
    let at = |form| move |(place, symbol)| Occurrence { span: range(place), symbol, form };
    let mut all = Vec::from_iter(declarations(flow).into_iter().map(at(Form::Declaration)));
    let mentions =
        flow.mentions.iter().filter_map(|it| Some((Place::from(&it.name), mentioned(flow, it)?)));
    let prompts = flow.tasks().filter_map(|(id, task)| Some((id, task.options.prompt.as_ref()?)));
    let prompts = prompts.map(|(id, name)| (name.into(), prompt_symbol(flow, id, &name.text)));
    all.extend(mentions.chain(prompts).map(at(Form::Use)));
    all.extend(placeholders(flow, text));
    all.sort_by_key(|it| it.span.start);
    all.dedup_by_key(|it| it.span.start);
    for argument in flow.calls().flat_map(|(.., call)| &call.arguments) {
        if let Ok(at) = all.binary_search_by_key(&range(&argument.name).start, |it| it.span.start) {
            all[at].form = Form::Shorthand(argument.group);
        }
    }
    all
}

fn declarations(flow: &Flow) -> Vec<(Place, Symbol)> {
    let mut all =
        Vec::from_iter(flow.tasks().map(|(id, _)| (flow.nodes[id].place, Symbol::Task(id))));
    for (id, slot) in flow.slots.iter().enumerate() {
        let owners = slot.owners.iter().filter(|owner| owner.node == owner.task);
        match slot.origin {
            Origin::Key => all.extend(owners.map(|it| (it.place.start.into(), Symbol::Value(id)))),
            Origin::Rounds => {}
            _ => all.push(((&slot.name).into(), Symbol::Value(id))),
        }
    }
    for (ty, declared) in flow.types.iter().enumerate() {
        all.push(((&declared.name).into(), Symbol::Type(ty)));
        let variants = declared.variants.iter().enumerate();
        all.extend(variants.map(|(at, it)| ((&it.name).into(), Symbol::Variant(ty, at))));
        let fields =
            declared.fields.iter().chain(declared.variants.iter().flat_map(|it| &it.fields));
        all.extend(fields.filter_map(|field| {
            let at = declared.fields.iter().position(|it| it.name.text == field.name.text)?;
            Some(((&field.name).into(), Symbol::Field(ty, at)))
        }));
    }
    let (tools, templates) = (flow.tools.iter().enumerate(), flow.templates.iter().enumerate());
    all.extend(tools.map(|(at, it)| ((&it.name).into(), Symbol::Tool(at))));
    all.extend(templates.map(|(at, it)| ((&it.name).into(), Symbol::Template(at))));
    all
}

/// What `prompt: name` on `task` stands for: the task that the file is named for, or the first to name it so.
fn prompt_symbol(flow: &Flow, task: NodeId, name: &str) -> Symbol {
    let agents = || flow.tasks().filter(|(_, task)| task.options.is_agent());
    let own = agents().find(|(id, it)| it.options.prompt.is_none() && flow.nodes[*id].name == name);
    let first =
        || agents().find(|(_, it)| it.options.prompt.as_ref().is_some_and(|it| it.text == name));
    own.map_or_else(
        || Symbol::Prompt(first().map_or(task, |(id, _)| id)),
        |(id, _)| Symbol::Task(id),
    )
}

fn placeholders(flow: &Flow, text: &str) -> Vec<Occurrence> {
    let (interface, mut all) = (std::cell::LazyCell::new(|| interface(flow)), Vec::new());
    for (position, (id, task)) in flow.tasks().enumerate() {
        let Some(question) = task.options.confirm.as_ref().or(task.options.ask.as_ref()) else {
            continue;
        };
        all.extend(inline_uses(&interface, position, &question.value).into_iter().filter_map(
            |used| {
                let span = in_literal(text, question, used.span)?;
                Some(Occurrence {
                    span,
                    symbol: resolve(flow, &used.target, Some(id))?,
                    form: Form::Placeholder(used.value.map(|(_, is_sure)| is_sure)),
                })
            },
        ));
    }
    all
}

/// Where a word of a string's value is in `text`. Escapes change the offsets, and not the order of the tags.
fn in_literal(text: &str, literal: &Text, word: Range<usize>) -> Option<Range<usize>> {
    let (value, span) = (normalize(&literal.value), range(literal.span));
    let (before, source) = (value.get(..word.start)?, text.get(span.clone())?);
    let (tag, _) = source.match_indices("{{").nth(before.matches("{{").count().checked_sub(1)?)?;
    let (word, in_tag) = (value.get(word)?, &before[before.rfind("{{")?..]);
    let (at, _) = source[tag..].match_indices(word).nth(in_tag.matches(word).count())?;
    Some(span.start + tag + at..span.start + tag + at + word.len())
}

fn resolve(flow: &Flow, target: &InPrompt, task: Option<NodeId>) -> Option<Symbol> {
    let declared =
        |name: &String| flow.types.iter().enumerate().find(|(_, it)| it.name.text == *name);
    match target {
        InPrompt::Value(name) => {
            let mut reads =
                task.and_then(|id| flow.nodes[id].task()).into_iter().flat_map(|it| &it.reads);
            let read = reads.find(|read| label(flow, read) == *name).map(|read| read.slot);
            let is_it = |slot: &Slot| slot.origin.group().is_some() && slot.label() == *name;
            read.or_else(|| flow.slots.iter().position(is_it)).map(Symbol::Value)
        }
        InPrompt::Field(ty, name) => {
            let (ty, declared) = declared(ty)?;
            Some(Symbol::Field(ty, declared.fields.iter().position(|it| it.json == *name)?))
        }
        InPrompt::Variant(ty, name) => {
            let (ty, declared) = declared(ty)?;
            Some(Symbol::Variant(
                ty,
                declared.variants.iter().position(|it| it.name.text == *name)?,
            ))
        }
        InPrompt::Task(_) | InPrompt::Partial(_) => None,
    }
}

fn mentioned(flow: &Flow, Mention { name, target }: &Mention) -> Option<Symbol> {
    Some(match *target {
        Target::Slot(slot) => Symbol::Value(slot),
        Target::Task(task) => Symbol::Task(task),
        Target::Tool(tool) => Symbol::Tool(tool),
        Target::Type => Symbol::Type(flow.types.iter().position(|it| it.name.text == name.text)?),
        Target::Field(ty, at) => Symbol::Field(ty, at),
        Target::Variant(ty) => Symbol::Variant(
            ty,
            flow.types[ty].variants.iter().position(|it| it.name.text == name.text)?,
        ),
    })
}

impl Analysis {
    /// The name that `offset` is in, or at the end of.
    pub fn occurrence_at(&self, offset: usize) -> Option<&Occurrence> {
        let before = self.occurrences.partition_point(|it| it.span.start <= offset);
        self.occurrences[..before].last().filter(|it| offset <= it.span.end)
    }

    /// Each place that names `symbol`.
    pub fn occurrences_of(&self, symbol: Symbol) -> impl Iterator<Item = &Occurrence> {
        self.occurrences.iter().filter(move |it| self.is_same(it.symbol, symbol))
    }

    /// Whether the two are one, as a key is in all its scopes.
    pub fn is_same(&self, a: Symbol, b: Symbol) -> bool {
        let key = |symbol| match symbol {
            Symbol::Value(slot) => self.compiled.flow.slots.get(slot).and_then(|slot| {
                matches!(slot.origin, Origin::Key | Origin::Rounds).then_some(&slot.name.text)
            }),
            _ => None,
        };
        a == b || key(a).is_some_and(|name| Some(name) == key(b))
    }

    /// What a name stands for in the prompt of `task`, or in a frame or a template.
    pub fn resolve(&self, target: &InPrompt, task: Option<&str>) -> Option<Symbol> {
        match target {
            InPrompt::Task(name) => self.task_named(name).map(Symbol::Task),
            _ => resolve(&self.compiled.flow, target, task.and_then(|task| self.task_named(task))),
        }
    }

    /// The position among the tasks of the one with this name.
    pub fn position_of_task(&self, name: &str) -> Option<usize> {
        let id = self.task_named(name)?;
        self.compiled.flow.tasks().position(|(task, _)| task == id)
    }

    /// The edits that give `symbol` a new name in the flow, but for its placeholders.
    pub fn rename(&self, symbol: Symbol, name: &str) -> Vec<TextEdit> {
        let edit = |Occurrence { span, form, .. }: &Occurrence| match form {
            Form::Declaration | Form::Use => Some((span.clone(), name.to_owned())),
            Form::Shorthand(group) => {
                Some((span.end..span.end, format!(": {}", group.spell(name))))
            }
            Form::Placeholder(_) => None,
        };
        self.occurrences_of(symbol).filter_map(edit).collect()
    }

    /// Whether something else has the name, where a clash would be no error but would make the two one.
    pub fn would_merge(&self, symbol: Symbol, name: &str) -> bool {
        let flow = &self.compiled.flow;
        match symbol {
            Symbol::Value(slot) if flow.slots[slot].origin.group().is_none() => {
                flow.slots.iter().any(|it| it.origin == Origin::Key && it.name.text == name)
            }
            Symbol::Field(ty, _) => flow.types[ty].fields.iter().any(|it| it.name.text == name),
            _ => false,
        }
    }
}
