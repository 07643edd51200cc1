//! A checked flow as its prompts see it.

use std::collections::{BTreeSet, HashMap};

use preflow_prompt::{
    Change, Claim, EnumData, Interface, TaskChange, Template, TemplateItem, Type, TypeId,
};

use crate::diagnostic::{Code, Diagnostic, Edit, Fix, Place};
use crate::model::{Declared, Fact, Flow, NodeId, Origin, Path, Read, Shape, Task, Ty};
use crate::syntax::Text;

/// Every type of a flow, each once. The declared types come first, in their order.
pub(crate) struct Catalog {
    pub types: Vec<Type>,
    /// The type of each slot.
    pub slots: Vec<TypeId>,
    /// The type of each template.
    pub templates: Vec<TypeId>,
    known: HashMap<String, TypeId>,
}

impl Catalog {
    pub(crate) fn of(flow: &Flow) -> Self {
        let types = vec![Type::Bool; flow.types.len()];
        let mut catalog =
            Self { types, slots: Vec::new(), templates: Vec::new(), known: HashMap::new() };
        for (id, declared) in flow.types.iter().enumerate() {
            catalog.types[id] = catalog.declared(declared);
        }
        catalog.slots = flow.slots.iter().map(|slot| catalog.add(&slot.ty)).collect();
        catalog.templates =
            flow.templates.iter().map(|template| catalog.add(&template.ty)).collect();
        catalog
    }

    fn declared(&mut self, declared: &Declared) -> Type {
        let name = declared.name.text.clone();
        let fields = declared.fields.iter().map(|field| (field.json.clone(), self.add(&field.ty)));
        let fields = fields.collect();
        if declared.shape == Shape::Struct {
            return Type::Struct { name, fields, view: None };
        }
        let variants = declared.variants.iter().map(|it| (it.name.text.clone(), it.json.clone()));
        let holders = (0..declared.fields.len()).map(|field| declared.holders(field).collect());
        let data = declared.tag.clone().map(|tag| EnumData {
            tag,
            fields,
            holders: holders.collect(),
            open: declared.open,
        });
        Type::Enum { name, variants: variants.collect(), data, view: None }
    }

    fn add(&mut self, ty: &Ty) -> TypeId {
        let ty = match ty {
            Ty::Declared(id, _) => return TypeId(*id as u32),
            Ty::Text => Type::Text,
            Ty::Bool => Type::Bool,
            Ty::Number(_) => Type::Number,
            Ty::Secret(_) => Type::Secret,
            Ty::Option(inner) | Ty::Entry(_, inner) => Type::Option(self.add(inner)),
            Ty::List(item) => Type::List(self.add(item)),
            Ty::Map(_, parts) => Type::Map(self.add(&parts[1])),
            Ty::Outside(..) | Ty::Broken => Type::Opaque(ty.to_string()),
        };
        *self.known.entry(format!("{ty:?}")).or_insert_with(|| {
            self.types.push(ty);
            TypeId(self.types.len() as u32 - 1)
        })
    }
}

/// What the prompts of `flow` are checked against. The runtime derives the same from the tables.
pub fn interface(flow: &Flow) -> Interface {
    let Catalog { types, slots, templates, .. } = Catalog::of(flow);
    let name =
        |slot: usize, name, optional| preflow_prompt::Name { name, ty: slots[slot], optional };
    let mut positions = vec![0; flow.nodes.len()];
    flow.tasks().enumerate().for_each(|(position, (id, _))| positions[id] = position);
    let task = |(id, task): (NodeId, &Task)| preflow_prompt::Task {
        name: flow.nodes[id].name.replace('_', "-"),
        prompt: task.options.prompt.as_ref().map(crate::model::Name::dashed),
        agent: task.options.is_agent(),
        calls: task.options.calls,
        asks: task.options.ask.is_some(),
        planner: task.options.planner,
        reads: (task.reads.iter())
            .map(|read| name(read.slot, label(flow, read), read.mode.may_be_absent()))
            .collect(),
        facts: task.facts.iter().map(|one| fact(flow, one)).collect(),
        value: task.owns.map(|slot| slots[slot]),
        edits: task.options.edits,
        has_editing_tool: task.tools.iter().any(|&tool| flow.tools[tool].options.edits),
        untrusted: task.options.untrusted,
        acts: task.options.acts,
        optional: task.options.optional,
        seeded: task.options.seeded,
        sink: task.options.sink,
        after: awaited_tasks(flow, id).map(|task| positions[task]).collect(),
    };
    let settings = flow.slots.iter().enumerate().filter(|(_, slot)| slot.origin.group().is_some());
    let keys = flow.slots.iter().filter(|slot| {
        slot.origin == Origin::Item || slot.origin == Origin::Key && slot.scope.is_none()
    });
    let keys: BTreeSet<_> = keys.map(|slot| slot.name.text.clone()).collect();
    Interface {
        program: flow.name(),
        guarded: flow.program.guarded,
        untrusted: flow.untrusted().map(|slot| slot.label()).collect(),
        globals: settings
            .map(|(id, slot)| name(id, slot.label(), slot.origin.is_optional()))
            .collect(),
        keys: keys.into_iter().collect(),
        tasks: flow.tasks().map(task).collect(),
        templates: (flow.templates.iter().zip(templates))
            .map(|(item, ty)| TemplateItem { name: item.name.dashed(), ty, lenient: item.lenient })
            .collect(),
        types,
    }
}

pub(crate) fn label(flow: &Flow, read: &Read) -> String {
    let slot = &flow.slots[read.slot];
    if read.mode.keyword().is_some() { read.mode.spell(&slot.name.text) } else { slot.label() }
}

fn fact(flow: &Flow, fact: &Fact) -> preflow_prompt::Fact {
    let (Fact::Has(Path { read, steps, .. }) | Fact::IsNot(Path { read, steps, .. }, ..)) = fact;
    let claim = match fact {
        Fact::Has(_) => Claim::Present,
        Fact::IsNot(_, ty, cases) => Claim::IsNot(
            cases.iter().map(|&case| flow.types[*ty].case_name(case).to_owned()).collect(),
        ),
    };
    let fields = steps.iter().map(|&step| flow.field(step).json.clone()).collect();
    preflow_prompt::Fact { name: label(flow, read), fields, claim }
}

fn awaited_tasks(flow: &Flow, task: NodeId) -> impl Iterator<Item = NodeId> {
    flow.outwards(task)
        .flat_map(|node| flow.nodes[node].waits_for().collect::<BTreeSet<_>>())
        .flat_map(|node| node..flow.inside(node).end)
        .filter(|&node| flow.nodes[node].task().is_some())
}

/// What the prompts were checked against, as a number that the macro and `embed` both reach.
pub(crate) fn fingerprint(interface: &Interface) -> u64 {
    use std::hash::{DefaultHasher, Hash, Hasher};
    let mut hasher = DefaultHasher::new();
    format!("{interface:?}").hash(&mut hasher);
    hasher.finish()
}

/// Checks the text of each `confirm` and `ask`, which is a template that needs no file.
pub(crate) fn check_questions(flow: &Flow, diagnostics: &mut Vec<Diagnostic>) {
    let interface = std::cell::LazyCell::new(|| interface(flow));
    for (position, (id, task)) in flow.tasks().enumerate() {
        let (text, option, verb) = match (&task.options.confirm, &task.options.ask) {
            (Some(text), _) => (text, "confirm", "approve"),
            (None, Some(text)) => (text, "ask", "answer"),
            (None, None) => continue,
        };
        if text.value.trim().is_empty() {
            let empty = Diagnostic::new(
                Code::BadConfirm,
                text.span,
                format!("this `{option}` asks nothing"),
            );
            diagnostics.push(empty.help(format!("write the question that a person is to {verb}")));
        }
        for fault in Template::inline(&interface, position, &text.value).err().unwrap_or_default() {
            let diagnostic = Diagnostic::new(Code::BadConfirm, text.span, fault.message());
            let fixes =
                fault.fixes().iter().filter_map(|fix| in_question(fix, text, flow.nodes[id].place));
            diagnostics
                .push(fault.help().into_iter().fold(diagnostic, Diagnostic::help).fixes(fixes));
        }
    }
}

/// The template checker's fix for the `question` of the task at `task`, as an edit of the flow.
fn in_question(fix: &preflow_prompt::Fix, question: &Text, task: Place) -> Option<Fix> {
    let edit = match &fix.change {
        Change::Edit(edits) => {
            let mut text = preflow_prompt::editor::normalize(&question.value).into_owned();
            edits.iter().rev().for_each(|(span, new)| text.replace_range(span.clone(), new));
            Edit::Replace(question.span.into(), format!("{text:?}"))
        }
        Change::Task(_, TaskChange::AddRead(read)) => Edit::SetRead(task, read.clone()),
        _ => return None,
    };
    Some(Fix::new(&fix.title, [edit]))
}
