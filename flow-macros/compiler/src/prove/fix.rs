//! Finds what to suggest for a fault. An edit is offered only after it has been made to a copy of the
//! flow, and the copy has lost that fault and gained none.

use std::collections::HashSet;

use super::encode::{Need, NeedKind, Runs};
use super::faults::{Fault, FaultSearch};
use crate::check::check;
use crate::diagnostic::{Edit, Fix};
use crate::model::{Flow, Mode, Name, NodeId, Operator, Origin, Owner, Pace, Passed, SlotId};
use crate::syntax::{self, Condition, Expression, Kind, Operand};

/// Each trial proves the whole flow again. This many nodes may be proved in all of them.
const MAX_TRIAL_NODES: usize = 10_000;

type Identity = (Option<NodeId>, Option<SlotId>);

pub(super) struct Fixer<'a> {
    source: &'a syntax::Flow,
    flow: &'a Flow,
    faults: HashSet<Identity>,
    /// The argument that an edit is to make sure, by its task and position. It is no fault to the search.
    argument: Option<(NodeId, usize)>,
    trials_left: usize,
    steps_left: u64,
    /// The edits of the help that was last given.
    fixes: Vec<Fix>,
}

impl<'a> Fixer<'a> {
    pub(super) fn new(
        source: &'a syntax::Flow,
        flow: &'a Flow,
        faults: &[Fault<'_>],
        steps_left: u64,
    ) -> Self {
        let (faults, trials_left) = (
            faults.iter().map(Fault::identity).collect(),
            MAX_TRIAL_NODES / flow.nodes.len().max(1),
        );
        Self { source, flow, faults, argument: None, trials_left, steps_left, fixes: Vec::new() }
    }

    /// For errors that are seldom shown, and so should cost a sound flow little.
    pub(super) fn with_few_trials(self) -> Self {
        Self { trials_left: self.trials_left / 20, ..self }
    }

    pub(super) fn take_fixes(&mut self) -> Vec<Fix> {
        std::mem::take(&mut self.fixes)
    }

    /// `alike` are all the needs that the error speaks of, `need` among them.
    pub(super) fn for_absent(&mut self, need: Need<'_>, alike: &[Need<'_>]) -> String {
        let slot = &self.flow.slots[need.read.slot];
        let key = &slot.name;
        let fixed: Vec<_> = alike.iter().map(|&need| Fault::Absent(need).identity()).collect();
        let mut offers = Vec::new();
        self.argument = need.argument();

        let is_routed = |owner: &Owner| {
            let node = &self.flow.nodes[owner.node];
            node.when.is_some() && !node.is(|it| it.optional)
        };
        let has_gap = need.kind.path().is_none()
            && slot.owners.len() > 1
            && slot.owners.iter().all(is_routed);
        let cover = if has_gap { "let an owner run in that case too, or " } else { "" };

        // A `?` changes no run, so it needs no trial. It would not help a `dir` that needs the key too.
        let dir =
            |need: &Need<'_>| self.flow.nodes[need.node].task().and_then(|task| task.dir.as_ref());
        if matches!(need.kind, NeedKind::Read)
            && !alike.iter().filter_map(dir).any(|dir| dir.read.slot == need.read.slot)
        {
            let read = if slot.origin == Origin::Key { key.to_string() } else { slot.label() };
            offers.push(format!("read it as `{read}?`"));
            let reads = alike.iter().filter(|need| matches!(need.kind, NeedKind::Read));
            let edits = reads.map(|need| Edit::Append(need.read.place, "?".to_owned()));
            self.fixes.push(Fix::new(format!("Read it as `{read}?`"), edits));
        }

        let has = self.guard_for(need);
        if let (NeedKind::Until, Kind::Repeat { until, .. }) =
            (need.kind, &self.source.nodes[need.node].kind)
        {
            let whole = Expression::All(vec![has, until.expression.clone()]);
            let edit = |source: &mut syntax::Flow| {
                if let Kind::Repeat { until, .. } = &mut source.nodes[need.node].kind {
                    until.expression = whole.clone();
                }
            };
            if self.works(&fixed, edit) {
                offers.push(format!("to go round again without it, write `until {whole}`"));
                let edit = Edit::Replace(until.place, whole.to_string());
                self.fixes.push(Fix::new(format!("Write `until {whole}`"), [edit]));
            }
        } else if !matches!(need.kind, NeedKind::Returns)
            && self.works(&fixed, |source| {
                alike.iter().for_each(|need| guard(&mut source.nodes[need.node], has.clone()))
            })
        {
            let edits = Vec::from_iter(alike.iter().map(|need| self.guard_edit(need.node, &has)));
            self.fixes.push(Fix::new(format!("Run it only when `{has}`"), edits));
            offers.push(match alike {
                [_] => self.guard_text(need.node, &has),
                _ => format!("make `{has}` a part of its `when`"),
            });
        }
        let in_each = if alike.len() > 1 && !offers.is_empty() { "in each, " } else { "" };
        if offers.is_empty() || matches!(need.kind, NeedKind::Until) {
            offers.extend(self.for_owner(need, &fixed));
        }
        if !offers.is_empty() {
            return format!("{cover}{in_each}{}", offers.join(", or "));
        }
        match slot.origin {
            Origin::Key => format!("see that `{key}` is always there, for instance by a fallback owner: a task that reads `{key}?` and has `when: !has({key})`"),
            _ => "see that it is always there, for instance by a default in the place of its `Option`".to_owned(),
        }
    }

    /// An edit of the key's only owner, so that it always gives the key.
    fn for_owner(&mut self, need: Need<'_>, fixed: &[Identity]) -> Option<String> {
        let [owner] = self.flow.slots[need.read.slot].owners.as_slice() else { return None };
        let (task, node) = (owner.task, &self.flow.nodes[owner.task]);
        let require = |source: &mut syntax::Flow| {
            edit_task(source, task, |task| task.options.optional = false)
        };
        let (option, offer) =
            if node.is(|it| it.optional && !it.seeded) && self.works(fixed, require) {
                ("optional", format!("remove `optional` from `{}`", node.name))
            } else if node.when.is_some() && self.works(fixed, |it| it.nodes[task].when = None) {
                ("when", format!("remove the `when` of `{}`", node.name))
            } else {
                return None;
            };
        let title = format!("Remove `{option}` from `{}`", node.name);
        self.fixes.push(Fix::new(title, [Edit::RemoveOption(node.place, option)]));
        Some(offer)
    }

    /// A test that holds just when the need is met.
    fn guard_for(&self, need: Need<'_>) -> Expression {
        let written = match (&self.source.nodes[need.node].kind, need.kind) {
            (Kind::Task(task), NeedKind::Path(_)) => task.dir.clone(),
            (Kind::Task(task), NeedKind::Argument(_, position)) => {
                task.call.as_ref().and_then(|call| match &call.arguments[position].value {
                    Passed::Path(path) => Some(path.clone()),
                    Passed::Literal(_) => None,
                })
            }
            (Kind::For { list, .. }, NeedKind::Path(_)) => Some(list.clone()),
            _ => None,
        };
        let mut path = written.unwrap_or_else(|| bare(&self.flow.slots[need.read.slot].name));
        let Some(checked) = need.kind.path() else { return Expression::Has(path) };
        // `has` takes a path only as far as its last step that can lead to nothing.
        let sure =
            checked.steps.iter().rev().take_while(|&&step| !self.flow.may_lack(step)).count();
        path.rest.truncate(path.rest.len() - sure);
        match checked.steps[..checked.steps.len() - sure].last() {
            Some(&step @ (ty, field)) if !self.flow.field(step).ty.is_nullable() => {
                let declared = &self.flow.types[ty];
                let variant = |at: usize| Operand::Path(bare(&declared.variants[at].name));
                path.rest.pop();
                Expression::OneOf(
                    Operand::Path(path),
                    declared.holders(field).map(variant).collect(),
                )
            }
            _ => Expression::Has(path),
        }
    }

    pub(super) fn for_twice(&mut self, slot: SlotId, [first, second]: [NodeId; 2]) -> String {
        let key = &self.flow.slots[slot].name;
        let fixed = [(None, Some(slot))];
        let pairs = [(second, first), (first, second)];
        let reworks = |&node: &NodeId| {
            let reads = self.flow.nodes[node].task().map_or(&[][..], |task| &task.reads);
            self.flow.nodes[node].when.is_none()
                && reads.iter().any(|read| read.slot == slot && read.mode == Mode::Plain)
        };
        if let Some(node) = [second, first].into_iter().find(reworks) {
            let name = &self.flow.nodes[node].name;
            return format!(
                "a key gets one value in a run, so give what `{name}` makes a key of its own"
            );
        }
        if let Some(offer) =
            [second, first].into_iter().find_map(|node| self.made_strict(node, &fixed))
        {
            return offer;
        }
        for (edited, other) in pairs {
            let Some(when) = &self.source.nodes[other].when else { continue };
            let opposite = match when.expression.clone() {
                Expression::Not(inner) => *inner,
                expression => expression.negated(),
            };
            if self.works(&fixed, |source| guard(&mut source.nodes[edited], opposite.clone())) {
                let title =
                    format!("Run `{}` only when `{opposite}`", self.flow.nodes[edited].name);
                self.fixes.push(Fix::new(title, [self.guard_edit(edited, &opposite)]));
                return format!(
                    "in `{}`, {}",
                    self.flow.nodes[edited].name,
                    self.guard_text(edited, &opposite)
                );
            }
        }
        let absent = Expression::Has(bare(key)).negated();
        for (edited, _) in pairs {
            let read = syntax::Read {
                name: key.clone(),
                is_trait: false,
                mode: Mode::Optional,
                place: key.into(),
            };
            let fall_back = |source: &mut syntax::Flow| {
                guard(&mut source.nodes[edited], absent.clone());
                edit_task(source, edited, |task| {
                    task.reads
                        .retain(|read| read.name.text != key.text || read.mode.keyword().is_some());
                    task.reads.push(read);
                });
            };
            if self.works(&fixed, fall_back) {
                let node = &self.flow.nodes[edited];
                let read = node.task().map(|_| Edit::SetRead(node.place, format!("{key}?")));
                let edits = read.into_iter().chain([self.guard_edit(edited, &absent)]);
                self.fixes.push(Fix::new(format!("Make `{}` a fallback", node.name), edits));
                let read = node.task().map_or_else(String::new, |_| format!("read `{key}?` and "));
                return format!(
                    "to make `{}` a fallback, {read}{}",
                    node.name,
                    self.guard_text(edited, &absent)
                );
            }
        }
        "a key gets one value in a run, so give the two different keys, or conditions that exclude each other".to_owned()
    }

    /// Two thresholds that both take in the number where they meet are parted by a `<` for a `<=`.
    fn made_strict(&mut self, node: NodeId, fixed: &[Identity]) -> Option<String> {
        let mut when = self.source.nodes[node].when.clone()?;
        let Expression::Order(_, operator, _) = &mut when.expression else { return None };
        *operator = match operator {
            Operator::AtMost => Operator::Less,
            Operator::AtLeast => Operator::Greater,
            _ => return None,
        };
        let colon = if self.flow.nodes[node].task().is_some() { ":" } else { "" };
        let offer = format!(
            "in `{}`, change its condition to `when{colon} {}`",
            self.flow.nodes[node].name, when.expression
        );
        let edit = Edit::Replace(when.place, when.expression.to_string());
        let fix = Fix::new(format!("Write `{}`", when.expression), [edit]);
        self.works(fixed, |source| source.nodes[node].when = Some(when)).then(|| {
            self.fixes.push(fix);
            offer
        })
    }

    /// How to write `guard` on this node.
    fn guard_text(&self, node: NodeId, extra: &Expression) -> String {
        let node = &self.source.nodes[node];
        let (whole, colon) = (
            conjoined(node, extra.clone()),
            if matches!(node.kind, Kind::Task(_)) { ":" } else { "" },
        );
        match (&node.when, colon) {
            (Some(_), _) => format!("change its condition to `when{colon} {whole}`"),
            (None, "")
                if matches!(node.kind, Kind::For { pace: Pace::Limit(_) | Pace::InOrder, .. }) =>
            {
                format!("add `when {whole}` after its list")
            }
            (None, "") => format!("add `when {whole}` before its brace"),
            (None, _) => format!("add `when: {whole}`"),
        }
    }

    /// The edit that `guard_text` describes.
    fn guard_edit(&self, node: NodeId, extra: &Expression) -> Edit {
        let node = &self.source.nodes[node];
        let whole = conjoined(node, extra.clone());
        match (&node.when, &node.kind) {
            (Some(when), _) => Edit::Replace(when.place, whole.to_string()),
            (None, Kind::Task(_)) => Edit::SetOption(node.place, format!("when: {whole}")),
            (None, _) => Edit::Append(node.place, format!(" when {whole}")),
        }
    }

    fn works(&mut self, fixed: &[Identity], edit: impl FnOnce(&mut syntax::Flow)) -> bool {
        let Some(trials_left) = self.trials_left.checked_sub(1) else { return false };
        self.trials_left = trials_left;
        let mut source = self.source.clone();
        edit(&mut source);
        let mut diagnostics = Vec::new();
        let flow = check(&source, &mut diagnostics);
        let newly_damaged =
            flow.nodes.iter().zip(&self.flow.nodes).any(|(new, old)| new.damaged && !old.damaged);
        let Some(order) = flow.order.as_deref().filter(|_| !newly_damaged) else { return false };
        let Ok(mut search) = FaultSearch::of(&flow, order, self.steps_left) else {
            self.trials_left = 0;
            return false;
        };
        let Runs { needs, solver, .. } = &mut search.runs;
        let mut arguments =
            needs.iter().filter(|it| self.argument.is_some() && it.argument() == self.argument);
        let is_sure = arguments.all(|need| matches!(solver.possible(&[need.unmet]), Ok(false)));
        self.steps_left = solver.steps_left;
        is_sure
            && search
                .faults
                .iter()
                .map(Fault::identity)
                .all(|fault| self.faults.contains(&fault) && !fixed.contains(&fault))
    }
}

fn bare(name: &Name) -> syntax::Path {
    syntax::Path { first: name.clone(), rest: Vec::new() }
}

/// The node's condition, and `extra` too.
fn conjoined(node: &syntax::Node, extra: Expression) -> Expression {
    match &node.when {
        Some(when) => Expression::All(vec![when.expression.clone(), extra]),
        None => extra,
    }
}

fn guard(node: &mut syntax::Node, extra: Expression) {
    node.when = Some(Condition { expression: conjoined(node, extra), place: node.place });
}

fn edit_task(source: &mut syntax::Flow, node: NodeId, edit: impl FnOnce(&mut syntax::Task)) {
    if let Kind::Task(task) = &mut source.nodes[node].kind {
        edit(task);
    }
}
