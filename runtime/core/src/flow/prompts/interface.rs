//! Describes a flow to the template checker, just as the build did.

use std::collections::BTreeSet;

use preflow_prompt::{Interface, Name, Task, TemplateItem};

use crate::flow::table::{Flow, Origin, Read, Slot};

pub(super) fn of(flow: &Flow) -> Interface {
    let global = |slot: &Slot| {
        let prefix = match slot.origin {
            Origin::Trait { .. } => "traits.",
            Origin::Flag => "flags.",
            Origin::Input { .. } | Origin::Key | Origin::Item => "",
        };
        Name { name: format!("{prefix}{}", slot.name), ty: slot.ty, optional: slot.is_optional() }
    };
    let read = |&read: &Read| Name {
        name: read.name(flow),
        ty: flow.slot(read.slot()).ty,
        optional: !matches!(read, Read::Plain(_)),
    };
    let number = |task| flow.index().task_number[task as usize] as usize;
    let tasks = flow.tasks().map(|(id, task)| Task {
        name: flow.node(id).name.to_owned(),
        agent: task.is_agent(),
        planner: task.planner,
        reads: task.reads.iter().map(read).collect(),
        value: task.owns.map(|key| flow.slot(key).ty),
        edits: task.edits,
        optional: task.optional,
        seeded: task.seeded,
        sink: task.sink,
        after: flow.tasks_before(id).map(number).collect(),
    });
    let keys: BTreeSet<_> =
        flow.slots[flow.globals().len()..].iter().map(|slot| slot.name).collect();
    Interface {
        program: flow.name.to_owned(),
        types: (flow.types)(),
        globals: flow.globals().iter().map(global).collect(),
        keys: keys.into_iter().map(str::to_owned).collect(),
        tasks: tasks.collect(),
        templates: (flow.templates.iter())
            .map(|item| TemplateItem {
                name: item.name.to_owned(),
                ty: item.ty,
                lenient: item.lenient,
            })
            .collect(),
    }
}
