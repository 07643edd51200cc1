//! `show --case`: one task of a run as a case for `eval`.

use std::time::SystemTime;

use preflow_core::inspect::{Record, RunReport};
use preflow_core::types::{TaskId, wording};

use super::select;
use crate::failure::{CommandResult, Exit, Failure};
use crate::programs::Programs;
use crate::terminal::output;

pub(super) fn print(record: Record, wanted: &TaskId, programs: Programs<'_>) -> CommandResult {
    let flow = programs
        .find(&record.run.program)
        .map_err(|failure| {
            failure
                .with_help("--case needs the program's types, so use the binary that made the run")
        })?
        .flow();
    let (run, entries) =
        (record.run.id.clone(), Vec::from_iter(record.entries.iter().map(|it| it.timed.clone())));
    let mut report = RunReport::new(record, SystemTime::now())?;
    select::keep_only(&mut report, wanted)?;
    let tasks = report.tasks.iter().filter(|it| select::selects(wanted, &it.summary.task));
    let begun = tasks.clone().filter(|it| !it.history.is_empty()).map(|it| &it.summary.task);
    let task = match Vec::from_iter(begun)[..] {
        [only] => only,
        [] => {
            let why = tasks
                .clone()
                .find_map(|it| it.summary.reason.as_ref())
                .map(|why| format!(": {why}"));
            return Err(Failure::usage(format!(
                "`{wanted}` did not run{}",
                why.unwrap_or_default()
            )));
        }
        ref several => {
            let several = wording::list(several);
            return Err(Failure::usage(format!(
                "`{wanted}` ran more than once; name one of {several}"
            )));
        }
    };
    let case = preflow_eval::recall(flow, &run, entries, task)?;
    output::print(&case.toml)?;
    case.left_out.iter().for_each(|lost| output::warn(&format!("the case leaves out {lost}")));
    Ok(Exit::Done)
}
