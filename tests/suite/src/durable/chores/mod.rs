//! Two editors that cannot overlap, a task with a short timeout, and an `always` task that may find nothing to do.

preflow::flow! {
    /// Sweeps, dusts and tidies up.
    program chores;

    flags { stall: bool = false }

    task sweep { edits }
    task dust { edits, exclusive }
    task stall { when: flags.stall, timeout: "3s", retries: 0 }
    task tidy { sink, always, optional }
}
