//! Finds what holds whenever a task runs, so that its prompt needs no `#if` for it.
//!
//! Only a part of a value that some path in the flow leads to can be other than free, so only those are
//! asked about.

use std::collections::{BTreeSet, HashMap};

use super::circuit::Bit;
use super::encode::Runs;
use crate::model::{Atom, Fact, Flow, Mode, NodeId, Origin, Path, Read, Ty, TypeId};

type Steps = Vec<(TypeId, usize)>;

/// The facts of each task that has any. They have `steps` of their own, past which no more are found, so
/// that looking for them cannot make a flow too hard to prove.
pub(super) fn of_tasks(runs: &mut Runs<'_>, steps: u64) -> Vec<(NodeId, Vec<Fact>)> {
    let flow = runs.flow;
    runs.solver.steps_left = steps;
    let tested = tested_parts(flow);
    let settings = flow.slots.iter().enumerate().filter(|(_, slot)| slot.origin.group().is_some());
    let settings =
        settings.map(|(slot, it)| Read { slot, mode: Mode::Plain, place: (&it.name).into() });
    let settings: Vec<_> =
        settings.filter(|read| tested.contains_key(&*flow.slots[read.slot].name.text)).collect();
    let settings: Vec<_> =
        settings.into_iter().flat_map(|read| open_parts(flow, &tested, read)).collect();
    let mut all = Vec::new();
    // From the end, since a run that reaches a late task has run many early ones.
    for id in runs.order.clone().into_iter().rev() {
        let Some(task) = flow.nodes[id].task().filter(|task| task.options.has_template()) else {
            continue;
        };
        let (mut facts, state) = (Vec::new(), std::mem::take(&mut runs.node_states[id]));
        for path in &settings {
            let found = runs.values(path.read);
            facts.extend(of_part(runs, state.runs, path, |runs, atom| {
                runs.atom_of(found.clone(), path, atom)
            }));
        }
        for (&read, found) in task.reads.iter().zip(&state.found) {
            let is_key = flow.slots[read.slot].origin == Origin::Key && read.mode != Mode::Prev;
            // Its owner may have failed, which the circuit leaves out where nothing else can tell.
            let may_have_failed = is_key && task.options.always && !runs.failures_matter;
            if may_have_failed || flow.slots[read.slot].origin.group().is_some() {
                continue;
            }
            for path in &open_parts(flow, &tested, read) {
                let found = if is_key { found.clone() } else { runs.values(read) };
                facts.extend(of_part(runs, state.runs, path, |runs, atom| {
                    runs.atom_of(found.clone(), path, atom)
                }));
            }
        }
        all.extend((!facts.is_empty()).then_some((id, facts)));
    }
    all
}

/// Each path of the flow and each start of one, by the name that it begins with.
fn tested_parts(flow: &Flow) -> HashMap<&str, BTreeSet<&[(TypeId, usize)]>> {
    let mut tested = HashMap::<_, BTreeSet<_>>::new();
    for path in flow.nodes.iter().flat_map(|node| node.paths()) {
        let starts = (0..=path.steps.len()).map(|length| &path.steps[..length]);
        tested.entry(&*flow.slots[path.read.slot].name.text).or_default().extend(starts);
    }
    tested
}

/// The parts of a read that a prompt cannot take for granted: those that may be absent, and enums with fields.
fn open_parts(
    flow: &Flow,
    tested: &HashMap<&str, BTreeSet<&[(TypeId, usize)]>>,
    read: Read,
) -> Vec<Path> {
    let slot = &flow.slots[read.slot];
    let fits = |steps: &&&[(TypeId, usize)]| {
        steps
            .first()
            .is_some_and(|step| matches!(*slot.ty.present(), Ty::Declared(id, _) if id == step.0))
    };
    let inner = tested.get(&*slot.name.text).into_iter().flatten().filter(fits);
    let parts = [Steps::new()].into_iter().chain(inner.map(|steps| steps.to_vec()));
    let paths = parts.map(|steps| Path { read, steps, text: String::new() });
    paths.filter(|path| is_optional(flow, path) || tagged(flow, path).is_some()).collect()
}

fn is_optional(flow: &Flow, path: &Path) -> bool {
    flow.ty_at(path).is_nullable()
        || path.steps.is_empty()
            && (path.read.mode.may_be_absent() || flow.slots[path.read.slot].origin.is_optional())
}

fn tagged(flow: &Flow, path: &Path) -> Option<TypeId> {
    match *flow.ty_at(path).present() {
        Ty::Declared(id, _) if flow.types[id].tag.is_some() => Some(id),
        _ => None,
    }
}

/// What holds of one part whenever `running` does. `test` gives the bit for a test of it.
fn of_part<'f>(
    runs: &mut Runs<'f>,
    running: Bit,
    path: &Path,
    test: impl Fn(&mut Runs<'f>, &Atom) -> Bit,
) -> impl Iterator<Item = Fact> {
    let flow = runs.flow;
    let mut is_ruled_out = |atom: Atom, value: bool| {
        let holds = test(runs, &atom);
        matches!(runs.solver.possible(&[running, if value { holds } else { !holds }]), Ok(false))
    };
    let has = (is_optional(flow, path) && is_ruled_out(Atom::Has, false))
        .then(|| Fact::Has(path.clone()));
    let is_not = tagged(flow, path).and_then(|ty| {
        let cases = (0..flow.types[ty].cases())
            .filter(|&case| is_ruled_out(Atom::OneOf(ty, vec![case]), true));
        let cases: Vec<_> = cases.collect();
        (!cases.is_empty()).then(|| Fact::IsNot(path.clone(), ty, cases))
    });
    has.into_iter().chain(is_not)
}
