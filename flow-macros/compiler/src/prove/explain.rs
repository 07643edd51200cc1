//! Turns each fault into an error: the facts that bring it about, and the chain back to its cause.

use std::collections::HashSet;

use super::Finding;
use super::circuit::Bit;
use super::dead::dead;
use super::encode::{Need, NeedKind, Runs, SlotWrite};
use super::faults::{Fault, FaultSearch};
use super::fix::Fixer;
use super::solver::Result;
use super::variables::{Setting, Variable};
use crate::diagnostic::{Code, Diagnostic, join, list};
use crate::model::{Flow, Kind, Mode, NodeId, Origin, Path, SlotId};
use crate::syntax;

/// More errors than anyone reads, and more lines than anyone reads of one.
pub(super) const MAX_ERRORS: usize = 50;
pub(super) const MAX_LINES: usize = 8;

pub(super) fn faults(
    source: &syntax::Flow,
    search: &mut FaultSearch<'_>,
) -> Result<Vec<Diagnostic>> {
    let FaultSearch { runs, faults } = search;
    let mut fixer = Fixer::new(source, runs.flow, faults, runs.solver.steps_left);
    let mut reported = HashSet::new();
    let mut diagnostics = Vec::new();
    for fault in faults.iter() {
        if diagnostics.len() == MAX_ERRORS {
            break;
        }
        diagnostics.push(match *fault {
            // Many readers that lack one key are one mistake.
            Fault::Absent(need @ Need { kind: NeedKind::Read, read, .. }) => {
                if !reported.insert(read.slot) {
                    continue;
                }
                let alike = faults.iter().filter_map(|other| match *other {
                    Fault::Absent(other)
                        if matches!(other.kind, NeedKind::Read) && other.read.slot == read.slot =>
                    {
                        Some(other)
                    }
                    _ => None,
                });
                absent(runs, &mut fixer, need, &alike.collect::<Vec<_>>())?
            }
            Fault::Absent(need) => absent(runs, &mut fixer, need, &[need])?,
            Fault::Twice(slot, writes) => twice(runs, &mut fixer, slot, writes)?,
            Fault::Dead(node) => dead(runs, node)?,
        });
    }
    Ok(diagnostics)
}

/// Each argument that may be absent. A flow with faults has none, since those may be the cause.
pub(super) fn absent_arguments(
    source: &syntax::Flow,
    FaultSearch { runs, faults }: &mut FaultSearch<'_>,
) -> Result<Vec<Finding>> {
    let mut fixer = Fixer::new(source, runs.flow, faults, runs.solver.steps_left).with_few_trials();
    let mut found = Vec::new();
    for at in (0..runs.needs.len()).take_while(|_| faults.is_empty()) {
        let need = runs.needs[at];
        if let NeedKind::Argument(_, position) = need.kind
            && runs.solver.possible(&[need.unmet])?
        {
            found.push(Finding::Absent(
                need.node,
                position,
                absent(runs, &mut fixer, need, &[need])?,
            ));
        }
    }
    Ok(found)
}

/// A counter-example: as few facts as make a fault certain.
pub(super) struct Example {
    facts: Vec<(Variable, Setting)>,
    /// What those facts decide.
    gates: Vec<Option<bool>>,
}

impl Example {
    pub(super) fn of(runs: &mut Runs<'_>, fault: Bit) -> Result<Self> {
        let inputs = runs.solver.cause(fault, |input| runs.variables.variable_to_report(input))?;
        let gates = runs.solver.circuit.evaluate(inputs.iter().copied());
        Ok(Self { facts: runs.variables.facts(&inputs, &gates), gates })
    }

    /// Takes the fact about an optional task out of the list, to be reported in other words.
    fn take_outcome(&mut self, task: NodeId, gives_nothing: bool) -> bool {
        let position = self.facts.iter().position(|fact| {
            *fact == (Variable::GivesNothing(task), Setting::Position(gives_nothing.into()))
        });
        position.map(|position| self.facts.remove(position)).is_some()
    }

    /// "when a = true and b = false", if anything need be so.
    pub(super) fn when(&self, flow: &Flow) -> Option<String> {
        let facts: Vec<_> =
            self.facts.iter().map(|(variable, value)| variable.describe(flow, value)).collect();
        (!facts.is_empty()).then(|| format!("when {}", join(facts, "and")))
    }
}

fn absent(
    runs: &mut Runs<'_>,
    fixer: &mut Fixer<'_>,
    need: Need<'_>,
    alike: &[Need<'_>],
) -> Result<Diagnostic> {
    let flow = runs.flow;
    let mut example = Example::of(runs, need.unmet)?;
    let (reader, slot) = (&flow.nodes[need.node].name, &flow.slots[need.read.slot]);
    let (lacked, lacks_key) = match need.kind.path() {
        Some(path)
            if need.present.under(&example.gates) != Some(false) && is_nullable(flow, path) =>
        {
            (path.text.clone(), false)
        }
        _ => (slot.label(), slot.origin == Origin::Key),
    };
    let mut lines = if lacks_key {
        let reader = Some(need.node).filter(|_| !matches!(need.kind, NeedKind::Returns));
        chain(runs, &mut example, reader, need.read.slot)
    } else {
        vec![why_no_part(flow, need)]
    };
    if let Some(when) = example.when(flow) {
        lines[0] = format!("{when}, {}", lines[0]);
    }
    let others = alike
        .iter()
        .filter(|other| other.node != need.node)
        .map(|other| &flow.nodes[other.node].name);
    lines.extend(
        (alike.len() > 1).then(|| format!("{} can run without it too", list(others, "and"))),
    );
    let message = match need.kind {
        NeedKind::Until => format!("a round of `{reader}` can end without `{lacked}`"),
        NeedKind::Returns => format!("a run can end without `{lacked}`, which the program returns"),
        _ => format!("`{reader}` can run without `{lacked}`"),
    };
    Ok(Diagnostic::new(Code::AbsentRead, need.read.place, message)
        .notes(lines)
        .help(fixer.for_absent(need, alike))
        .fixes(fixer.take_fixes()))
}

/// Whether a path passes through an `Option`, or a field that not every variant has.
fn is_nullable(flow: &Flow, path: &Path) -> bool {
    flow.slots[path.read.slot].ty.is_nullable()
        || path.steps.iter().any(|&step| flow.may_lack(step))
}

fn why_no_part(flow: &Flow, need: Need<'_>) -> String {
    let steps = need.kind.path().map_or(&[][..], |path| &path.steps);
    let Some(&(ty, field)) = steps.iter().rfind(|&&(ty, field)| flow.types[ty].may_lack(field))
    else {
        return "which an `Option` allows".to_owned();
    };
    let declared = &flow.types[ty];
    let holders =
        list(declared.holders(field).map(|variant| &declared.variants[variant].name), "and");
    let or_none = if steps.iter().any(|&step| flow.field(step).ty.is_nullable()) {
        ", and an `Option` may be empty"
    } else {
        ""
    };
    format!("`{}` is a field only of {holders}{or_none}", declared.fields[field].name)
}

/// Why `reader`, or else the end of the run, finds a key absent: a line for the key, then one for each absent key behind that.
fn chain(
    runs: &Runs<'_>,
    example: &mut Example,
    reader: Option<NodeId>,
    slot: SlotId,
) -> Vec<String> {
    let flow = runs.flow;
    let mut lines = Vec::new();
    let mut keys = std::collections::VecDeque::from([(reader, slot)]);
    let mut seen = HashSet::from([slot]);
    while let Some((reader, slot)) = keys.pop_front() {
        let mut reasons = Vec::new();
        for (task, skipped) in skipped_owners(runs, example, reader, slot) {
            let name = &flow.nodes[task].name;
            if example.take_outcome(task, true) {
                reasons.push(format!("`{name}` is optional, so it may fail or be left out"));
                continue;
            }
            reasons.push(match skipped == task {
                true => format!("`{name}` is skipped"),
                false => format!("`{name}` is skipped with `{}`", flow.nodes[skipped].name),
            });
            let paths = flow.nodes[skipped].when.iter().flat_map(|when| when.paths());
            let present =
                runs.node_states[skipped].tests.iter().flat_map(|it| it.present).flatten();
            for (path, present) in paths.zip(present) {
                let is_key = flow.slots[path.read.slot].origin == Origin::Key
                    && path.read.mode != Mode::Prev;
                if is_key
                    && present.under(&example.gates) == Some(false)
                    && seen.insert(path.read.slot)
                {
                    keys.push_back((Some(skipped), path.read.slot));
                }
            }
        }
        let why = match reasons.len() {
            0 => "no other owner comes before it".to_owned(),
            1 if flow.chain(slot).all(|slot| flow.slots[slot].owners.len() == 1) => {
                format!("its only owner {}", reasons[0])
            }
            count => {
                reasons.truncate(MAX_LINES);
                reasons.extend(
                    (count > MAX_LINES).then(|| format!("{} more give nothing", count - MAX_LINES)),
                );
                format!("no owner gives it: {}", reasons.join("; "))
            }
        };
        lines.push(match reader.filter(|_| !lines.is_empty()) {
            Some(reader) => {
                let (reader, key) = (&flow.nodes[reader].name, &flow.slots[slot].name);
                format!("`{reader}` finds `{key}` absent, because {why}")
            }
            None => why,
        });
    }
    // The end of a long chain is its cause, so it is the middle that goes.
    if lines.len() > MAX_LINES {
        let middle = MAX_LINES / 2..lines.len() - MAX_LINES / 2;
        lines.splice(middle.clone(), [format!("(and so on, through {} more keys)", middle.len())]);
    }
    lines
}

/// Each task that could have given `reader` this key, and the node whose condition stops it.
fn skipped_owners(
    runs: &Runs<'_>,
    example: &Example,
    reader: Option<NodeId>,
    slot: SlotId,
) -> Vec<(NodeId, NodeId)> {
    let flow = runs.flow;
    let mut silent = Vec::new();
    let mut slots: Vec<_> = flow.chain(slot).collect();
    while let Some(slot) = slots.pop() {
        let reader = reader.and_then(|reader| flow.lift(reader, flow.slots[slot].scope));
        for owner in flow.slots[slot].owners.iter().take_while(|owner| Some(owner.node) != reader) {
            let node = &flow.nodes[owner.node];
            let may_run = runs.node_states[owner.node].runs.under(&example.gates) != Some(false);
            if may_run && matches!(node.kind, Kind::Repeat { .. }) {
                slots.extend(
                    node.exports().iter().filter(|export| export.1 == slot).map(|export| export.0),
                );
            } else {
                silent.push((owner.task, owner.node));
            }
        }
    }
    silent.sort_unstable();
    silent
}

fn twice(
    runs: &mut Runs<'_>,
    fixer: &mut Fixer<'_>,
    slot: SlotId,
    writes: [SlotWrite; 2],
) -> Result<Diagnostic> {
    let flow = runs.flow;
    let both = runs.solver.circuit.all(&writes.map(|write| write.written));
    let mut example = Example::of(runs, both)?;
    writes.iter().for_each(|write| _ = example.take_outcome(write.node, false));
    let owners = || flow.slots[slot].owners.iter();
    let place = owners()
        .find(|owner| owner.node == writes[1].node)
        .map_or(flow.nodes[writes[1].node].place, |owner| owner.place);
    let [first, second] = writes.map(|write| &flow.nodes[write.node].name);
    let message = format!("`{first}` and `{second}` can both produce `{}`", flow.slots[slot].name);
    let note = example
        .when(flow)
        .map_or("nothing keeps either from running".to_owned(), |when| format!("{when}, both do"));
    Ok(Diagnostic::new(Code::ProducedTwice, place, message)
        .note(note)
        .help(fixer.for_twice(slot, writes.map(|write| write.node)))
        .fixes(fixer.take_fixes()))
}
