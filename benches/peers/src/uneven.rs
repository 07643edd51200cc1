//! How much longer than its critical path a run of uneven tasks takes.

use anyhow::Result;

use crate::flows::uneven::{CRITICAL_PATH, Inputs, PROGRAM};
use crate::measure::{medians, timed};
use crate::report::{self, Target};
use crate::{Bench, langgraph};

pub fn measure(bench: &Bench) -> Result<()> {
    let (store, _home) = bench.store()?;
    let run = || PROGRAM.run(Inputs::default());
    let [in_memory, durable] = medians(
        3,
        [&|| timed(|| bench.spawn(run()).expect("no task fails")), &|| {
            timed(|| bench.spawn(run().store(store.clone())).expect("no task fails"))
        }],
    );
    let [peer, _] = langgraph::seconds(bench, "uneven")?;

    let least = CRITICAL_PATH.as_secs_f64();
    for (runner, took, target) in [
        ("preflow", in_memory, Target::AtMost(2.0)),
        ("preflow with SQLite", durable, Target::AtMost(2.0)),
        ("LangGraph", peer, Target::None),
    ] {
        let measured = format!("{:.0} ms / {:.0} ms", took * 1e3, least * 1e3);
        let measure = format!("uneven tasks, time past the critical path: {runner}");
        report::row(&measure, &measured, (took / least - 1.0) * 100.0, "%", target);
    }
    Ok(())
}
