//! The order in which state passes through a workflow's jobs.

use std::ops::Range;

use rustc_hash::FxHashSet;

/// A job's index in its workflow.
pub(crate) type JobId = usize;

pub(crate) struct Graph {
    edges: Vec<(JobId, JobId)>,
    leaving: Vec<Vec<usize>>,
    entering: Vec<Vec<usize>>,
    order: Vec<JobId>,
    /// Each job's position in `order`.
    rank: Vec<usize>,
    /// Each job's subtree, if every job keeps only the first edge that enters it. The jobs are
    /// numbered so that a subtree is a range, which starts with its root.
    subtree: Vec<Range<usize>>,
    /// Whether the job, or any above it, is entered by more than one edge.
    has_joins: Vec<bool>,
}

impl Graph {
    /// Orders the jobs, or gives the edges of a cycle, in turn.
    pub(crate) fn new(jobs: usize, edges: Vec<(JobId, JobId)>) -> Result<Self, Vec<usize>> {
        let (mut leaving, mut entering) = (vec![Vec::new(); jobs], vec![Vec::new(); jobs]);
        for (edge, &(from, to)) in edges.iter().enumerate() {
            leaving[from].push(edge);
            entering[to].push(edge);
        }
        let mut waits: Vec<usize> = entering.iter().map(Vec::len).collect();
        let mut ready: Vec<JobId> = (0..jobs).rev().filter(|&job| waits[job] == 0).collect();
        let (mut order, mut rank) = (Vec::new(), vec![0; jobs]);
        while let Some(job) = ready.pop() {
            rank[job] = order.len();
            order.push(job);
            for to in leaving[job].iter().rev().map(|&edge| edges[edge].1) {
                waits[to] -= 1;
                ready.extend((waits[to] == 0).then_some(to));
            }
        }
        let (subtree, has_joins) = (vec![0..0; jobs], vec![false; jobs]);
        let graph = Self { edges, leaving, entering, order, rank, subtree, has_joins };
        match waits.iter().position(|&count| count > 0) {
            Some(stuck) => Err(graph.cycle_above(stuck, &waits)),
            None => Ok(graph.with_subtrees()),
        }
    }

    fn with_subtrees(mut self) -> Self {
        let parent = |job: JobId| self.entering[job].first().map(|&edge| self.edges[edge].0);
        let mut sizes = vec![1; self.order.len()];
        for &job in self.order.iter().rev() {
            if let Some(parent) = parent(job) {
                sizes[parent] += sizes[job];
            }
        }
        // A range grows as it hands out numbers to the subtrees of its job's children.
        let mut all = 0..0;
        for &job in &self.order {
            let around = parent(job).map_or(&mut all, |parent| &mut self.subtree[parent]);
            let start = around.end;
            around.end += sizes[job];
            self.subtree[job] = start..start + 1;
            self.has_joins[job] =
                self.entering[job].len() > 1 || parent(job).is_some_and(|it| self.has_joins[it]);
        }
        self
    }

    /// Every job that still waits does so for another that waits, so walking up must come round.
    fn cycle_above(&self, mut job: JobId, waits: &[usize]) -> Vec<usize> {
        let mut walked = Vec::new();
        let mut seen_at = vec![None; waits.len()];
        while seen_at[job].is_none() {
            seen_at[job] = Some(walked.len());
            if let Some(edge) = self.entering(job).find(|&edge| waits[self.edges[edge].0] > 0) {
                walked.push(edge);
                job = self.edges[edge].0;
            }
        }
        walked.drain(seen_at[job].unwrap_or(0)..).rev().collect()
    }

    /// The jobs, each after all that lead to it.
    pub(crate) fn order(&self) -> &[JobId] {
        &self.order
    }

    pub(crate) fn leaving(&self, job: JobId) -> impl Iterator<Item = usize> {
        self.leaving[job].iter().copied()
    }

    pub(crate) fn entering(&self, job: JobId) -> impl Iterator<Item = usize> {
        self.entering[job].iter().copied()
    }

    /// Whether `from` is `to` or leads to it.
    pub(crate) fn reaches(&self, from: JobId, to: JobId) -> bool {
        let is_below = |job: JobId| self.subtree[from].contains(&self.subtree[job].start);
        if is_below(to) || !self.has_joins[to] {
            return is_below(to);
        }
        let mut seen = FxHashSet::default();
        let mut pending = vec![to];
        while let Some(job) = pending.pop() {
            if is_below(job) {
                return true;
            }
            let parents = self.entering(job).map(|edge| self.edges[edge].0);
            pending
                .extend(parents.filter(|&up| self.rank[up] >= self.rank[from] && seen.insert(up)));
        }
        false
    }
}
