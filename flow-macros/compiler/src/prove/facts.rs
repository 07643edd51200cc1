//! Finds what holds whenever a task runs, so that its prompt needs no `#if` for it.
//!
//! Only a part of a value that some path in the flow leads to can be other than free, so only those are
//! asked about.

use std::collections::{BTreeSet, HashMap};

use super::circuit::Bit;
use super::encode::Runs;
use crate::model::{Atom, Fact, Flow, Mode, NodeId, Origin, Path, Read, Ty, TypeId};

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

/// By the name that they begin with: the starts of the flow's paths at which a prompt can take nothing for granted.
type Tested<'f> = HashMap<&'f str, BTreeSet<&'f [(TypeId, usize)]>>;

fn tested_parts(flow: &Flow) -> Tested<'_> {
    let mut tested = Tested::new();
    for path in flow.nodes.iter().flat_map(|node| node.paths()) {
        let slot = &flow.slots[path.read.slot];
        for length in 0..=path.steps.len() {
            let is_open = match path.steps[..length].last() {
                Some(&step) => is_open(flow, &flow.field(step).ty),
                None => slot.origin.is_optional() || is_open(flow, &slot.ty),
            };
            if is_open {
                tested.entry(&slot.name.text).or_default().insert(&path.steps[..length]);
            }
        }
    }
    tested
}

/// Those of a read's parts, and the read itself if it is as open.
fn open_parts(flow: &Flow, tested: &Tested<'_>, read: Read) -> Vec<Path> {
    let slot = &flow.slots[read.slot];
    let is_own = |steps: &&&[(TypeId, usize)]| {
        steps
            .first()
            .is_some_and(|step| matches!(*slot.ty.present(), Ty::Declared(id, _) if id == step.0))
    };
    let path = |steps: &[_]| Path { read, steps: steps.to_vec(), text: String::new() };
    let mut parts = Vec::new();
    if read.mode.may_be_absent() || slot.origin.is_optional() || is_open(flow, &slot.ty) {
        parts.push(path(&[]));
    }
    if let Some(inner) = tested.get(&*slot.name.text) {
        parts.extend(inner.iter().filter(is_own).map(|steps| path(steps)));
    }
    parts
}

fn is_open(flow: &Flow, ty: &Ty) -> bool {
    ty.is_nullable() || tagged(flow, ty).is_some()
}

fn is_optional(flow: &Flow, path: &Path) -> bool {
    flow.ty_at(path).is_nullable()
        || path.steps.is_empty()
            && (path.read.mode.may_be_absent() || flow.slots[path.read.slot].origin.is_optional())
}

/// The enum with fields that this is, if it is one.
fn tagged(flow: &Flow, ty: &Ty) -> Option<TypeId> {
    match *ty.present() {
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
    let is_not = tagged(flow, flow.ty_at(path)).and_then(|ty| {
        let cases = (0..flow.types[ty].cases())
            .filter(|&case| is_ruled_out(Atom::OneOf(ty, vec![case]), true));
        let cases: Vec<_> = cases.collect();
        (!cases.is_empty()).then(|| Fact::IsNot(path.clone(), ty, cases))
    });
    has.into_iter().chain(is_not)
}
