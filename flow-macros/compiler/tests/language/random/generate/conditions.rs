//! Makes the conditions of a random flow.

use super::Generator;
use crate::random::{Cond, Measure, Path, Sort};

impl Generator {
    pub(super) fn condition(&mut self, values: &[String], depth: usize) -> Cond {
        let condition = if depth > 0 && self.one_in(3) {
            let parts =
                Box::new([self.condition(values, depth - 1), self.condition(values, depth - 1)]);
            if self.one_in(2) { Cond::And(parts) } else { Cond::Or(parts) }
        } else if let Some(root) = self.pick(values).filter(|_| !self.one_in(3)) {
            if self.one_in(3) { self.comparison(root, values) } else { self.test_of(root) }
        } else if let Some(again) = self.pick(&self.conditions.clone()).filter(|_| !self.one_in(3))
        {
            again
        } else {
            let fresh = self.test_of_setting();
            self.conditions.push_mut(fresh).clone()
        };
        if self.one_in(3) { Cond::Not(Box::new(condition)) } else { condition }
    }

    fn test_of(&mut self, root: String) -> Cond {
        let (is_list, is_sure) = (self.is_list(&root), root.starts_with(['i', 'r']));
        let path = |field| Path { root, field };
        match self.random.u8(..11) {
            0..3 if !is_sure => Cond::Has(path("")),
            _ if is_list => Cond::Empty(path("")),
            3 => Cond::OneOf(path(".kind"), self.variants(3)),
            4 => Cond::Empty(path(".items")),
            5 if self.one_in(2) => Cond::Has(path(".extra")),
            5 => Cond::True(path(".extra")),
            6 | 7 => Cond::OneOf(path(".step"), self.variants(3)),
            8 if self.one_in(2) => Cond::Has(path(".step.depth")),
            8 => Cond::Empty(path(self.pick(&[".name", ".step.items"]).unwrap())),
            _ => Cond::True(path(".ok")),
        }
    }

    /// Of a part of `root`, with a literal, a setting, or a part of one of `values`.
    fn comparison(&mut self, root: String, values: &[String]) -> Cond {
        let any = self.pick(&[Sort::Byte, Sort::Float, Sort::Length, Sort::Text]).unwrap();
        let sort = if self.is_list(&root) { Sort::Length } else { any };
        let left = self.measure(root, sort);
        let other = self.pick(values).filter(|other| sort == Sort::Length || !self.is_list(other));
        let right = match other {
            _ if !self.one_in(3) => None,
            Some(other) if self.one_in(2) => Some(self.measure(other, sort)),
            _ => Some(self.setting(sort)),
        };
        self.compared(left, right)
    }

    fn compared(&mut self, left: Measure, right: Option<Measure>) -> Cond {
        let operator = self.pick(left.1.operators()).unwrap();
        let literal = self.pick(left.1.literals()).unwrap();
        match right {
            Some(right) => Cond::Pair(left, operator, right),
            None => Cond::Literal(left, operator, literal),
        }
    }

    fn measure(&mut self, root: String, sort: Sort) -> Measure {
        let fields: &[_] = match sort {
            _ if self.is_list(&root) => &[""],
            Sort::Byte => &[".n", ".n", ".step.depth"],
            Sort::Float => &[".score"],
            Sort::Length => &[".items", ".items", ".step.items"],
            Sort::Text => &[".name"],
        };
        Measure(Path { root, field: self.pick(fields).unwrap() }, sort)
    }

    fn setting(&mut self, sort: Sort) -> Measure {
        let root = match sort {
            _ if sort == Sort::Text || self.one_in(4) => {
                return self.measure("note".to_owned(), sort);
            }
            Sort::Byte => "width",
            Sort::Float => "bar",
            _ => "list",
        };
        Measure(Path { root: root.to_owned(), field: "" }, sort)
    }

    fn test_of_setting(&mut self) -> Cond {
        let path = |root: &str| Path { root: root.to_owned(), field: "" };
        match self.random.usize(..10) {
            switch @ 0..4 => Cond::True(path(["a", "traits.t", "flags.x", "flags.y"][switch])),
            4 => Cond::OneOf(path("mode"), self.variants(2)),
            5 => Cond::Has(path("note")),
            6 => Cond::Empty(path("list")),
            _ => {
                let sort = self.pick(&[Sort::Byte, Sort::Float, Sort::Length]).unwrap();
                let other = if sort == Sort::Length { Sort::Byte } else { sort };
                let (left, right) =
                    (self.setting(sort), self.one_in(4).then(|| self.setting(other)));
                self.compared(left, right)
            }
        }
    }

    fn variants(&mut self, count: usize) -> Vec<usize> {
        let chosen = self.random.usize(1..=count);
        self.random.choose_multiple(0..count, chosen)
    }
}
