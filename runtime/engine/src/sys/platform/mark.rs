//! Marks a command so that Linux can name all its descendants, whoever their parent has become.
//!
//! The mark is the soft limit on file locks, which the kernel has not enforced since 2.4. Unlike a
//! process group, a parent or an environment variable, it lasts through `setsid`, a double fork, `env -i`
//! and a rewritten process title, and unlike a cgroup it needs no privilege.

use std::sync::atomic::{AtomicU64, Ordering};
use std::{fmt, fs};

use preflow_core::types::RunId;
use rustix::process::{Pid, Resource, Rlimit, getpid, getrlimit, setrlimit};

/// A mark's low bits tell a run's trees apart. The 43 above them are a hash of the run's id.
const TREE_BITS: u32 = 20;

/// Names one tree of one run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Mark(u64);

impl Mark {
    /// No mark: applying it removes an inherited one.
    pub(super) const NONE: Self = Self(u64::MAX);

    pub(super) fn next(run: &RunId) -> Self {
        static TREES: AtomicU64 = AtomicU64::new(0);
        Self::new(run, std::process::id(), TREES.fetch_add(1, Ordering::Relaxed))
    }

    /// Several processes may work on one run, as Temporal's workers do, and none may end another's trees. So
    /// each counts from a start of its own, which Fibonacci hashing keeps far from its neighbours'.
    fn new(run: &RunId, process: u32, tree: u64) -> Self {
        let start = u64::from(process.wrapping_mul(0x9e37_79b9) >> (u32::BITS - TREE_BITS));
        Self((run_bits(run) << TREE_BITS) | ((start + tree) % (1 << TREE_BITS)))
    }

    /// Marks the calling process. It only makes system calls, so it may run between fork and exec.
    pub(super) fn apply(self) {
        let maximum = getrlimit(Resource::Locks).maximum;
        // Under a hard limit this fails, and the tree is known by its process group alone.
        _ = setrlimit(Resource::Locks, Rlimit { current: Some(self.0), maximum });
    }

    /// The living processes that have this mark.
    pub(super) fn processes(self) -> Vec<Pid> {
        find(|mark| mark == self)
    }

    /// The living processes that have any mark of a run.
    pub(super) fn processes_of_run(run: &RunId) -> Vec<Pid> {
        let run = run_bits(run);
        find(|mark| mark.0 >> TREE_BITS == run)
    }

    fn of(process: Pid) -> Option<Self> {
        let mut soft = 0;
        let id = process.as_raw_nonzero().get();
        rlimit::prlimit(id, rlimit::Resource::LOCKS, None, Some((&mut soft, &mut 0))).ok()?;
        Some(Self(soft))
    }
}

/// The mark as `/proc/PID/limits` shows it.
impl fmt::Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// FNV-1a, because another build must reach the same number. The top bit is set, which keeps marks far
/// from any limit that a person would choose.
fn run_bits(run: &RunId) -> u64 {
    let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    let hash = run.to_string().bytes().fold(0xcbf2_9ce4_8422_2325, step);
    (1 << 42) + (hash ^ (hash >> 42)) % (1 << 42)
}

fn find(wanted: impl Fn(Mark) -> bool) -> Vec<Pid> {
    let this = getpid();
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    entries
        .filter_map(|entry| Pid::from_raw(entry.file_name().to_str()?.parse().ok()?))
        .filter(|&process| process != this && Mark::of(process).is_some_and(&wanted))
        .filter(|&process| is_alive(process))
        .collect()
}

/// A process that has exited stays listed until its parent collects it. So does one whose first thread
/// has exited while others run on.
fn is_alive(process: Pid) -> bool {
    fs::read(format!("/proc/{}/status", process.as_raw_nonzero())).is_ok_and(|status| {
        let status = String::from_utf8_lossy(&status);
        !(status.contains("\nState:\tZ") && status.contains("\nThreads:\t1\n"))
    })
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn processes_that_share_a_run_give_its_trees_different_marks() {
        let run = "shared".parse().unwrap();
        let trees = (7000..7064).flat_map(|process| (0..1000).map(move |tree| (process, tree)));
        let marks: HashSet<_> =
            trees.map(|(process, tree)| Mark::new(&run, process, tree).0).collect();
        assert_eq!(marks.len(), 64_000);
        assert!(marks.iter().all(|mark| mark >> TREE_BITS == run_bits(&run)));
    }
}
