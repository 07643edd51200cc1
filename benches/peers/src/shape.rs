//! The graphs that every runner is given. `langgraph_peer.py` has the same three.

/// How many tasks each graph has.
pub const TASKS: usize = 1_000;

const WIDTH: usize = 100;

/// One graph.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    /// Each task waits for the one before.
    Chain,
    /// One task, then all but two side by side, then one that waits for them all.
    Fan,
    /// Layers of 100, in which each task waits for three of the layer before.
    Layers,
}

impl Shape {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// The tasks that a task waits for.
    pub fn before(self, task: usize) -> Vec<usize> {
        match self {
            _ if task == 0 => Vec::new(),
            Self::Chain => vec![task - 1],
            Self::Fan if task == TASKS - 1 => (1..task).collect(),
            Self::Fan => vec![0],
            Self::Layers if task < WIDTH => Vec::new(),
            Self::Layers => {
                let layer = (task / WIDTH - 1) * WIDTH;
                [0, 1, 37].map(|step| layer + (task + step) % WIDTH).into()
            }
        }
    }
}
