//! Makes the drawing of a flow.

use preflow_core::flow::table::{self, Bound, Flow, Kind, Pace, Read, Task};
use preflow_core::flow::{Found, Known, Params, Resolved};

use super::{Call, Calls, Drawing, Node, Role, taint};

impl Drawing {
    /// Every task with its condition, in the order of the source. An open call is followed by its own.
    pub(crate) fn of_flow(flow: &Flow, calls: Calls) -> Self {
        Builder::run(flow, None, calls).drawing
    }

    /// The tasks that resolving keeps, with the conditions that are still open.
    pub fn resolved(params: &Params, calls: Calls) -> Self {
        let Builder { drawing, dropped, .. } =
            Builder::run(params.flow(), Some(&params.known()), calls);
        drawing.without(|at| dropped[at])
    }
}

struct Builder {
    calls: Calls,
    drawing: Drawing,
    /// By node.
    dropped: Vec<bool>,
}

impl Builder {
    fn run(flow: &Flow, globals: Option<&[Known<'_>]>, calls: Calls) -> Self {
        let drawing = Drawing { title: flow.name.to_owned(), ..Drawing::default() };
        let mut builder = Self { calls, drawing, dropped: Vec::new() };
        builder.add(flow, globals, None);
        builder
    }

    /// Adds the nodes of a flow, inside a call if it is given one. Without `globals`, nothing is resolved.
    fn add(&mut self, flow: &Flow, globals: Option<&[Known<'_>]>, call: Option<usize>) {
        let resolved = globals.map(|globals| Resolved::new(flow, globals));
        let known = |read: Read| {
            globals.and_then(|all| all.get(read.slot() as usize).copied()).unwrap_or(Known::Nothing)
        };
        let prefix = call.map(|at| format!("{}/", self.drawing.nodes[at].name)).unwrap_or_default();
        let mut positions = Vec::new();
        let sources = taint::sources(flow, resolved.as_ref(), known);
        for ((id, node), sources) in (0..).zip(flow.nodes).zip(sources) {
            let is_dropped = resolved.as_ref().is_some_and(|resolved| resolved.is_dropped(id));
            // A call that is dropped stands for all inside it.
            let opened = node.call().filter(|_| self.calls == Calls::Open && !is_dropped);
            let mut drawn = Node::of(flow, node, &prefix, opened.is_some());
            let names = sources.iter().filter_map(|&source| taint::name(flow, &prefix, source));
            drawn.tainted_by = (!sources.is_empty()).then(|| names.collect());
            drawn.block = node.scope.map(|block| positions[block as usize]).or(call);
            drawn.condition.take_if(|_| {
                globals.is_some() && node.when.iter().all(|when| when.test.holds(&known).is_some())
            });
            let at = self.drawing.nodes.len();
            positions.push(at);
            self.drawing.nodes.push(drawn);
            self.dropped.push(is_dropped);
            if let Some(call) = opened {
                let passed = globals.map(|globals| call.passed(globals));
                let known =
                    passed.as_ref().map(|all| Vec::from_iter(all.iter().map(Found::as_deref)));
                self.add(call.flow(), known.as_deref(), Some(at));
            }
        }
        for (node, &at) in flow.nodes.iter().zip(&positions) {
            let after = &mut self.drawing.nodes[at].after;
            after.extend(node.needs.iter().chain(node.after).map(|&id| positions[id as usize]));
            after.sort_unstable();
        }
    }
}

impl Node {
    fn of(flow: &Flow, node: &table::Node, prefix: &str, is_open: bool) -> Self {
        let task = node.task();
        let pace = match node.kind {
            Kind::For { pace, .. } => pace,
            _ => Pace::Together,
        };
        let (limit, in_order) = (limit_as_written(flow, pace), matches!(pace, Pace::InOrder));
        Self {
            name: format!("{}{}", task.map_or("", |_| prefix), node.name),
            role: task.map_or(Role::Block, |task| {
                Role::of_task(
                    task.is_agent(),
                    task.ask.is_some(),
                    task.call.is_some(),
                    task.planner,
                )
            }),
            note: match (task, &limit) {
                (Some(task), _) => note(flow, task),
                (None, Some(limit)) => format!("limit {limit}"),
                (None, None) if in_order => "in order".to_owned(),
                (None, None) => String::new(),
            },
            limit,
            in_order,
            condition: node.when.as_ref().map(|when| when.text.to_owned()),
            description: node.description.to_owned(),
            optional: task.is_some_and(|task| task.optional),
            acts: task.is_some_and(|task| task.acts),
            unreviewed: task.and_then(|task| task.unreviewed),
            call: node.call().map(|call| Call {
                program: call.flow().name.to_owned(),
                arguments: call.arguments.iter().map(|it| (it.label(), it.text)).collect(),
                is_open,
            }),
            ..Self::default()
        }
    }
}

fn limit_as_written(flow: &Flow, pace: Pace) -> Option<String> {
    match pace {
        Pace::Together | Pace::InOrder => None,
        Pace::Limit(Bound::Fixed(limit)) => Some(limit.to_string()),
        Pace::Limit(Bound::Given(slot)) => Some(flow.slot(slot).label()),
    }
}

/// Its key and the options that a reader of the graph would want to know.
fn note(flow: &Flow, task: &Task) -> String {
    let options = [
        ("planner", task.planner),
        ("edits", task.edits),
        ("exclusive", task.exclusive),
        ("optional", task.optional && !task.seeded),
        ("seeded", task.seeded),
        ("confirm", task.confirm.is_some()),
        ("sink", task.sink),
        ("always", task.always),
        ("untrusted", task.untrusted),
        ("vets", task.vets),
        ("acts", task.acts),
    ];
    let options = options.into_iter().filter(|&(_, set)| set).map(|(name, _)| name.to_owned());
    let key = task.owns.map(|key| format!("→ {}", flow.slot(key).name));
    key.into_iter().chain(options).collect::<Vec<_>>().join(" · ")
}
