//! A random flow as its author would see it, and the edits that an author makes between two resumes.

use crate::rng::Rng;

/// Names a task or a block, and the key that a task owns.
pub(super) type Id = u32;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Source {
    pub(super) planner: bool,
    /// Whether it has an input that no task reads.
    pub(super) unused_input: bool,
    /// The default of a flag, which a run takes if it began without that flag.
    pub(super) late_flag: Option<bool>,
    pub(super) items: Vec<Item>,
    next_id: Id,
}

/// A reference to what is gone or out of sight is passed over, so every edit gives a flow that builds.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Item {
    pub(super) id: Id,
    pub(super) after: Vec<Id>,
    pub(super) when: Option<When>,
    pub(super) kind: ItemKind,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum ItemKind {
    Task(TaskSource),
    For(Vec<Item>),
    /// Its last task is a judge, whose key decides the `until`.
    Repeat {
        rounds: u32,
        or_continue: bool,
        body: Vec<Item>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct TaskSource {
    /// Each is plain if its key is sure.
    pub(super) reads: Vec<Id>,
    pub(super) owns: Option<KeyType>,
    /// Whether a second owner runs when its `when` is false.
    pub(super) has_twin: bool,
    pub(super) agent: bool,
    pub(super) optional: bool,
    pub(super) always: bool,
    pub(super) confirm: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct When {
    pub(super) negated: bool,
    pub(super) tests: Tested,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Tested {
    Flag,
    LateFlag,
    Ok(Id),
    Has(Id),
}

/// A struct with the field `ok`, and one more that is optional, has a default, or is required.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum KeyType {
    Bare,
    Noted,
    Sized,
    Counted,
}

impl Source {
    pub(super) fn random(rng: &mut Rng) -> Self {
        let (planner, unused_input) = (rng.one_in(4), rng.one_in(2));
        let mut this = Self { planner, unused_input, late_flag: None, items: vec![], next_id: 0 };
        this.items = (0..2 + rng.below(5)).map(|_| this.item(rng, 0)).collect();
        this
    }

    fn earlier(&self, rng: &mut Rng) -> Vec<Id> {
        (0..self.next_id).filter(|_| rng.one_in(3)).collect()
    }

    fn when(&self, rng: &mut Rng) -> When {
        let key = rng.below(self.next_id as usize + 1) as Id;
        let tests = [Tested::Flag, Tested::LateFlag, Tested::Ok(key), Tested::Has(key)];
        When { negated: rng.one_in(2), tests: tests[rng.below(4)] }
    }

    fn item(&mut self, rng: &mut Rng, depth: usize) -> Item {
        let (after, reads) = (self.earlier(rng), self.earlier(rng));
        let (id, when) = (self.next_id, rng.one_in(3).then(|| self.when(rng)));
        self.next_id += 1;
        let kind = if depth < 2 && rng.one_in(4) {
            let body = (0..1 + rng.below(3)).map(|_| self.item(rng, depth + 1)).collect();
            match rng.below(4) {
                0 | 1 => ItemKind::For(body),
                rounds => {
                    ItemKind::Repeat { rounds: rounds as u32 - 1, or_continue: rng.one_in(2), body }
                }
            }
        } else {
            ItemKind::Task(TaskSource {
                reads,
                owns: (!rng.one_in(3)).then(|| key_type(rng)),
                has_twin: rng.one_in(2),
                agent: rng.one_in(2),
                optional: rng.one_in(4),
                always: rng.one_in(4),
                confirm: rng.one_in(3),
            })
        };
        Item { id, after, when, kind }
    }

    pub(super) fn edit(&mut self, rng: &mut Rng) {
        let (new, when, earlier) = (self.item(rng, 1), self.when(rng), self.earlier(rng));
        match rng.below(24) {
            0 => self.planner ^= true,
            1 => self.unused_input ^= true,
            2 => self.late_flag = Some(rng.one_in(2)),
            _ => {
                let (items, at) = pick(&mut self.items, rng);
                match rng.below(16) {
                    0 => items.insert(at, new),
                    1 => items.push(new),
                    2 if items.len() > 1 => drop(items.remove(at)),
                    3 => items.swap(0, at),
                    4 => {
                        let kind = ItemKind::For(vec![items[at].clone()]);
                        items[at] = Item { kind, ..new };
                    }
                    5 => items[at].after = earlier,
                    6 => items[at].when = items[at].when.xor(Some(when)),
                    7 | 8 => items[at].when.iter_mut().for_each(|when| when.negated ^= true),
                    _ => edit_kind(&mut items[at].kind, earlier, rng),
                }
            }
        }
    }
}

fn key_type(rng: &mut Rng) -> KeyType {
    [KeyType::Bare, KeyType::Bare, KeyType::Noted, KeyType::Sized, KeyType::Counted][rng.below(5)]
}

/// An item at any depth, as its scope and its position there.
fn pick<'a>(items: &'a mut Vec<Item>, rng: &mut Rng) -> (&'a mut Vec<Item>, usize) {
    let at = rng.below(items.len());
    if matches!(items[at].kind, ItemKind::Task(_)) || rng.one_in(2) {
        return (items, at);
    }
    let (ItemKind::For(body) | ItemKind::Repeat { body, .. }) = &mut items[at].kind else {
        unreachable!("it is a block")
    };
    pick(body, rng)
}

fn edit_kind(kind: &mut ItemKind, earlier: Vec<Id>, rng: &mut Rng) {
    match kind {
        ItemKind::For(body) => {
            *kind = ItemKind::Repeat { rounds: 2, or_continue: false, body: std::mem::take(body) }
        }
        ItemKind::Repeat { or_continue, .. } if rng.one_in(2) => *or_continue ^= true,
        ItemKind::Repeat { rounds, .. } => *rounds = 1 + rng.below(3) as u32,
        ItemKind::Task(task) => match rng.below(11) {
            0 => task.reads = earlier,
            1 => task.owns = task.owns.xor(Some(KeyType::Bare)),
            2 | 3 => task.owns = task.owns.map(|_| key_type(rng)),
            4 => task.has_twin ^= true,
            5 => task.agent ^= true,
            6 => task.always ^= true,
            7 => task.confirm ^= true,
            _ => task.optional ^= true,
        },
    }
}
