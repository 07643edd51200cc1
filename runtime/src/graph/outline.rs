//! Makes the drawing of a stored run, whose outline has tasks alone, with the blocks opened up.

use std::collections::HashMap;

use super::{Drawing, Node, Role};
use crate::journal::Outline;

impl Drawing {
    /// The tasks that resolving kept.
    pub(crate) fn of_outline(outline: &Outline) -> Self {
        let mut drawing = Self::default();
        let mut placed = HashMap::new();
        let mut open = Vec::new();
        for task in &outline.tasks {
            open.truncate(task.shares);
            for header in task.blocks.iter().skip(open.len()) {
                open.push(drawing.add(header, Role::Block, open.last().copied()));
            }
            let role = Role::of_task(task.agent, task.planner);
            placed.insert(&task.name, drawing.add(&task.name, role, open.last().copied()));
        }

        let mut dropped = vec![false; drawing.nodes.len()];
        for task in &outline.tasks {
            let at = placed[&task.name];
            dropped[at] = task.dropped;
            for &earlier in task.after.iter().filter_map(|name| placed.get(name)) {
                drawing.join(earlier, at);
            }
        }
        drawing.without(|at| dropped[at])
    }

    fn add(&mut self, name: &str, role: Role, block: Option<usize>) -> usize {
        self.nodes.push(Node { name: name.to_owned(), role, block, ..Node::default() });
        self.nodes.len() - 1
    }

    /// Adds an edge between two tasks, or between the blocks around them that lie side by side.
    fn join(&mut self, earlier: usize, later: usize) {
        let beside = |later: usize| {
            let is_beside = |&at: &usize| self.nodes[at].block == self.nodes[later].block;
            Some((self.outwards(earlier).find(is_beside)?, later))
        };
        let edge = self.outwards(later).find_map(beside);
        if let Some((earlier, later)) = edge.filter(|(earlier, later)| earlier != later) {
            self.nodes[later].after.push(earlier);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::journal::OutlineTask;

    fn task(name: &str, blocks: &[&str], after: &[&str]) -> OutlineTask {
        OutlineTask {
            name: name.to_owned(),
            blocks: blocks.iter().map(|&header| header.to_owned()).collect(),
            after: after.iter().map(|&earlier| earlier.to_owned()).collect(),
            ..OutlineTask::default()
        }
    }

    #[test]
    fn blocks_come_back_apart_even_with_one_header_and_dropped_tasks_are_spliced() {
        let tasks = vec![
            task("plan", &[], &[]),
            task("write", &["for a"], &["plan"]),
            OutlineTask { shares: 1, ..task("check", &["for a"], &["plan", "write"]) },
            task("send", &["for a"], &["between"]),
            OutlineTask { dropped: true, ..task("between", &[], &["write", "check"]) },
        ];
        let drawing = Drawing::of_outline(&Outline { tasks });
        let direct = drawing.direct();
        let nodes =
            drawing.nodes.iter().zip(&direct).map(|(n, after)| (&*n.name, n.block, &after[..]));
        let expected: [(_, _, &[usize]); 6] = [
            ("plan", None, &[]),
            ("for a", None, &[0]),
            ("write", Some(1), &[]),
            ("check", Some(1), &[2]),
            ("for a", None, &[1]),
            ("send", Some(4), &[]),
        ];
        assert_eq!(nodes.collect::<Vec<_>>(), expected);
        assert_eq!(drawing.dropped, ["between"]);
    }
}
