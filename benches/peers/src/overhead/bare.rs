//! The least that could run a graph: it spawns each task, and counts dependencies.

use tokio::task::JoinSet;

use crate::shape::{Shape, TASKS};

pub struct Graph {
    unmet: Vec<usize>,
    behind: Vec<Vec<usize>>,
}

impl Graph {
    pub fn new(shape: Shape) -> &'static Self {
        let mut behind = vec![Vec::new(); TASKS];
        for task in 0..TASKS {
            shape.before(task).into_iter().for_each(|earlier| behind[earlier].push(task));
        }
        let unmet = (0..TASKS).map(|task| shape.before(task).len()).collect();
        Box::leak(Box::new(Self { unmet, behind }))
    }

    pub async fn run(&self) {
        let mut unmet = self.unmet.clone();
        let mut running: JoinSet<_> =
            (0..TASKS).filter(|&task| unmet[task] == 0).map(std::future::ready).collect();
        while let Some(ended) = running.join_next().await {
            for &later in &self.behind[ended.expect("no task panics")] {
                unmet[later] -= 1;
                if unmet[later] == 0 {
                    running.spawn(std::future::ready(later));
                }
            }
        }
    }
}
