//! The counter-examples of the errors, held against brute force.

use std::collections::BTreeSet;

use serde_json::{Number, Value};

use super::{CASES, Case, faults, quoted};
use crate::random::oracle::{Fault, World};
use crate::random::{Kind, Node, Sort};

/// A question of the oracle's, and the answers to it that a counter-example allows.
type Fact = (String, Vec<usize>);
type Facts = Vec<Fact>;

/// One phrase of a counter-example.
fn fact(phrase: &str) -> Option<Fact> {
    if let Some((task, outcome)) = phrase.strip_prefix('`').and_then(|rest| rest.split_once("` ")) {
        let outcome =
            ["succeeds", "gives nothing", "fails"].iter().position(|it| *it == outcome)?;
        return Some((task.to_owned(), vec![outcome.min(1)]));
    }
    let (left, rest) = phrase.split_once(' ')?;
    let (symbol, right) = rest.split_once(' ')?;
    if let Some(order) = ["<", "==", ">", "!="].iter().position(|it| *it == symbol) {
        let order = if left > right && symbol != "!=" { 2 - order } else { order % 3 };
        return Some((format!("{} <=> {}", left.min(right), left.max(right)), vec![order]));
    }
    if symbol != "=" {
        return None;
    }
    if let Some(path) = left.strip_suffix(".is_empty()") {
        let label = if path.ends_with(".name") { path.to_owned() } else { format!("{path}.len()") };
        return Some((label, if right == "true" { vec![0] } else { vec![1, 2, 3] }));
    }
    let answer = match serde_json::from_str(right) {
        Ok(Value::Bool(value)) => value.into(),
        Ok(Value::String(text)) => Sort::Text.values().iter().position(|it| *it == text).unwrap(),
        Ok(Value::Number(number)) => interval(left, &number),
        _ => ["A", "B"].iter().position(|name| *name == right).unwrap_or(2),
    };
    Some((left.to_owned(), vec![answer]))
}

/// The oracle's value that no literal tells from this number. It must be one that the type has.
fn interval(label: &str, number: &Number) -> usize {
    let sort = match label.rsplit('.').next().unwrap() {
        "bar" | "score" => Sort::Float,
        "len()" => Sort::Length,
        _ => Sort::Byte,
    };
    assert!(sort == Sort::Float || number.is_u64(), "{label} cannot be {number}");
    let values = Vec::from_iter(sort.values().iter().map(|value| value.as_f64().unwrap()));
    let number = number.as_f64().unwrap();
    let is_alike = |value: &f64| {
        sort.literals()
            .iter()
            .all(|&at| value.partial_cmp(&values[at]) == number.partial_cmp(&values[at]))
    };
    values.iter().position(is_alike).unwrap() - usize::from(label == "width")
}

/// What a counter-example says: first the facts after its "when", then those in its other words.
fn facts(error: &str) -> (Facts, Facts) {
    let when = error.lines().nth(1).unwrap().strip_prefix("when ").unwrap_or_default();
    let listed = when.split(", ").flat_map(|part| part.split(" and ")).map_while(fact).collect();
    let lapsed = error
        .split("` is optional")
        .filter_map(|before| Some((before.rsplit_once('`')?.1.to_owned(), vec![1])));
    let mut implied: Vec<_> = lapsed.take(error.matches("` is optional").count()).collect();
    if error.starts_with("[F022]") {
        implied.extend(quoted(error)[..2].iter().map(|&owner| (owner.to_owned(), vec![0])));
    }
    (listed, implied)
}

/// Whether some run agrees with the facts, and all that do have the fault. No required task fails unless
/// a fact says so.
fn forces(case: &Case, facts: &[Fact], failing: &[&str], fault: &Fault) -> bool {
    let is_required =
        |name: &str| {
            name == "t0"
                || case.flow.all().iter().any(|node| {
                    node.name() == name && node.task().is_some_and(|task| !task.optional)
                })
        };
    let agrees = |world: &&World| {
        world.choices.iter().all(|choice| {
            match facts.iter().find(|(label, _)| *label == choice.label) {
                Some((_, answers)) => answers.contains(&choice.value),
                None => {
                    choice.value == 0
                        || failing.contains(&&*choice.label)
                        || !is_required(&choice.label)
                }
            }
        })
    };
    let mut agreeing = case.worlds.iter().filter(agrees).peekable();
    agreeing.peek().is_some() && agreeing.all(|world| world.faults.contains(fault))
}

/// Whether a fact is about a key with owners both in a `repeat` and outside it. The prover means the value of
/// one of them, and may need a further fact to say which.
fn has_two_slots(case: &Case, label: &str) -> bool {
    let mentions = |key: &String| label.split([' ', '.', '(', ')']).any(|word| word == key);
    let owners = |nodes: Vec<&Node>| {
        nodes
            .iter()
            .filter_map(|node| node.task()?.owns.as_ref())
            .filter(|key| mentions(key))
            .count()
    };
    let mut repeats =
        case.flow.all().into_iter().filter(|node| matches!(node.kind, Kind::Repeat { .. }));
    repeats.any(|block| (1..owners(case.flow.all())).contains(&owners(block.all())))
}

#[test]
fn each_counter_example_shows_its_fault_and_names_nothing_it_could_do_without() {
    let mut checked = 0;
    for case in &*CASES {
        // Where one key can have two values at once, a fact's name does not say which it is about.
        let twice = case
            .worlds
            .iter()
            .flat_map(|world| &world.faults)
            .filter(|fault| matches!(fault, Fault::Twice(_)));
        let twice: BTreeSet<_> = twice.collect();
        for error in case.errors.iter().filter(|error| !error.starts_with("[F023]")) {
            let (fault, (listed, implied)) = (faults(error).remove(0), facts(error));
            let labels: BTreeSet<_> = listed.iter().map(|(label, _)| label).collect();
            if labels.len() < listed.len() || twice.iter().any(|&other| *other != fault) {
                continue;
            }
            let all = [listed.clone(), implied].concat();
            assert!(forces(case, &all, &[], &fault), "{}\n{error}", case.flow);
            let is_ambiguous = labels.iter().any(|label| has_two_slots(case, label));
            for (label, _) in listed.iter().filter(|_| twice.is_empty() && !is_ambiguous) {
                let fewer: Vec<_> =
                    all.iter().filter(|(other, _)| other != label).cloned().collect();
                assert!(
                    !forces(case, &fewer, &[label], &fault),
                    "{label} does not matter:\n{}\n{error}",
                    case.flow
                );
            }
            checked += 1;
        }
    }
    assert!(checked > 500, "only {checked} were checked");
    for words in [".score = ", ".n = ", ".len() = ", ".name = ", ".step = ", " < ", "rounds."] {
        let errors =
            CASES.iter().flat_map(|case| &case.errors).filter(|it| !it.starts_with("[F023]"));
        let count = errors.filter(|error| error.lines().nth(1).unwrap().contains(words)).count();
        assert!(count > 0, "no counter-example has {words:?}");
    }
}
