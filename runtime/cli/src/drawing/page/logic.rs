//! A condition as resolve.js takes it. Each test of an input, trait or flag becomes a reference to its
//! control, which lists how the test comes out for each choice. So the page never looks into a value.

use std::cmp::Ordering;

use preflow_core::flow::table::{Flow, Operand, Operator, Origin, Path, Read, SlotId, Step, Test};
use serde::Serialize;

use crate::drawing::flow::name_as_written;

/// The tests of a [`Pair`]'s control.
pub(super) const ORDERS: [Ordering; 3] = [Ordering::Less, Ordering::Equal, Ordering::Greater];

#[derive(Serialize)]
#[serde(tag = "op", rename_all = "snake_case")]
pub(super) enum Logic {
    Not {
        of: Box<Logic>,
    },
    All {
        of: Vec<Logic>,
    },
    Any {
        of: Vec<Logic>,
    },
    /// A test whose every result a control lists.
    Given {
        control: usize,
        test: usize,
    },
    /// A test of a key that is in the first of these slots to have a value. `has` asks no more than that.
    Key {
        slots: Vec<SlotId>,
        has: bool,
    },
    /// A comparison of two values. It is false if either is absent, and otherwise `order` decides.
    Compare {
        present: Vec<Logic>,
        order: Box<Logic>,
    },
    /// What only a run can tell, such as a test of the round before.
    Open,
}

/// What conditions ask of one input, trait or flag.
pub(super) enum Probe {
    Test(&'static Test),
    /// Whether a side of a comparison of two values is there.
    Presence(Test),
}

impl Probe {
    pub(super) fn test(&self) -> &Test {
        match self {
            Self::Test(test) => test,
            Self::Presence(test) => test,
        }
    }
}

/// Two parts of parameters that conditions compare. The intervals of each do not tell which is larger, so
/// that is a control of its own.
pub(super) struct Pair {
    pub(super) sides: [&'static Operand; 2],
    pub(super) names: [String; 2],
    /// Whether any condition asks more than whether they are equal.
    pub(super) is_ordered: bool,
}

/// Turns conditions into logic, and gathers what the controls must work out. The control of a parameter
/// has the number of its slot, and those of the pairs follow.
pub(super) struct Translator {
    flow: &'static Flow,
    /// By slot.
    pub(super) probes: Vec<Vec<Probe>>,
    pub(super) pairs: Vec<Pair>,
}

impl Translator {
    pub(super) fn new(flow: &'static Flow) -> Self {
        let probes = flow.globals().iter().map(|_| Vec::new()).collect();
        Self { flow, probes, pairs: Vec::new() }
    }

    pub(super) fn logic(&mut self, test: &'static Test) -> Logic {
        let mut each = |tests: &'static [Test]| tests.iter().map(|test| self.logic(test)).collect();
        match (test, &Vec::from_iter(test.paths())[..]) {
            (Test::All(tests), _) => Logic::All { of: each(tests) },
            (Test::Any(tests), _) => Logic::Any { of: each(tests) },
            (Test::Not(test), _) => Logic::Not { of: Box::new(self.logic(test)) },
            (_, [path]) => self.of_one_value(path, Probe::Test(test)),
            (&Test::Compare(left, operator, right), paths) => {
                let are_params = paths.iter().all(|path| self.is_param(path));
                let order =
                    if are_params { self.order(left, operator, right) } else { Logic::Open };
                let present =
                    paths.iter().map(|path| self.of_one_value(path, Probe::Presence(has(path))));
                Logic::Compare { present: present.collect(), order: Box::new(order) }
            }
            _ => Logic::Open,
        }
    }

    fn is_param(&self, path: &Path) -> bool {
        (path.read.slot() as usize) < self.probes.len()
    }

    fn of_one_value(&mut self, path: &Path, probe: Probe) -> Logic {
        let (flow, slot) = (self.flow, path.read.slot());
        let has = matches!(probe.test(), Test::Has(_)) && path.steps.is_empty();
        if let Some(probes) = self.probes.get_mut(slot as usize) {
            probes.push(probe);
            return Logic::Given { control: slot as usize, test: probes.len() - 1 };
        }
        match (path.read, flow.slot(slot).origin) {
            (Read::Prev(_), _) => Logic::Open,
            // The list of rounds is always there.
            (_, Origin::Rounds) if has => Logic::All { of: Vec::new() },
            (_, Origin::Rounds) => Logic::Open,
            _ => {
                let slots = std::iter::successors(Some(slot), |&slot| flow.slot(slot).outer);
                Logic::Key { slots: slots.collect(), has }
            }
        }
    }

    fn order(
        &mut self,
        left: &'static Operand,
        operator: Operator,
        right: &'static Operand,
    ) -> Logic {
        let names = [left, right].map(|side| self.name(side));
        let is_same = |pair: &Pair| pair.names == names || pair.names.iter().eq(names.iter().rev());
        let at = self.pairs.iter().position(is_same).unwrap_or_else(|| {
            self.pairs.push(Pair { sides: [left, right], names: names.clone(), is_ordered: false });
            self.pairs.len() - 1
        });
        let (control, pair) = (self.probes.len() + at, &mut self.pairs[at]);
        pair.is_ordered |= operator != Operator::Equal;
        let holds = |&test: &usize| {
            operator.holds_for(if pair.names == names {
                ORDERS[test]
            } else {
                ORDERS[test].reverse()
            })
        };
        let tests = (0..ORDERS.len()).filter(holds);
        Logic::Any { of: tests.map(|test| Logic::Given { control, test }).collect() }
    }

    fn name(&self, side: &Operand) -> String {
        let Some(path) = side.path() else { return String::new() };
        let mut name = name_as_written(self.flow, path.read.slot());
        for step in path.steps {
            if let Step::Field(field) = step {
                name += &format!(".{field}");
            }
        }
        if matches!(side, Operand::Length(_)) { name + ".len()" } else { name }
    }
}

pub(super) fn has(path: &Path) -> Test {
    Test::Has(Path { read: path.read, steps: path.steps })
}
