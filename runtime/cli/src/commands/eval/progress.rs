//! Runs an eval while it shows the progress and listens for Ctrl-C. A log gets a line for each trial. A terminal
//! gets one for each that fails, above a live count.

use std::cell::Cell;
use std::io::IsTerminal;
use std::time::{Duration, Instant};

use console::{Term, style, truncate_str};
use preflow_core::types::wording;
use preflow_engine::sys::platform::terminal::Interrupts;
use preflow_eval::{Plan, Report, Suite, Trial};
use tokio::sync::oneshot;

use crate::commands::run::supervise::{self, DUPLICATE_SIGNAL_WINDOW};
use crate::executor::block_on;
use crate::failure::{Exit, Failure};
use crate::terminal::{labels, output, sanitize};

const REDRAW_INTERVAL: Duration = Duration::from_millis(100);

struct Progress {
    started: Instant,
    is_live: bool,
    planned: usize,
    /// Whether a case has more than one trial, which a line must then tell apart.
    has_repeats: bool,
    ended: Cell<usize>,
    failed: Cell<usize>,
}

pub(super) fn run(plan: Plan, suite: Suite) -> Result<Report, Failure> {
    let progress = Progress {
        started: Instant::now(),
        is_live: std::io::stderr().is_terminal() && !console::is_dumb(),
        planned: plan.trials(&suite),
        has_repeats: plan.repeat > 1 || plan.against.is_some(),
        ended: Cell::new(0),
        failed: Cell::new(0),
    };
    let report = block_on(async {
        // Before the first trial, so that no signal can orphan an agent's process.
        let (interrupts, (stop, stopped)) = (supervise::interrupts()?, oneshot::channel());
        tokio::select! {
            report = plan.run(suite, async { _ = stopped.await }, |trial| progress.observe(trial)) => Ok(report),
            () = second_interrupt(interrupts, stop) => std::process::exit(Exit::Interrupted as i32),
            never = progress.animate() => never,
        }
    })?;
    output::show_live(&[]);
    report
}

async fn second_interrupt(mut interrupts: Interrupts, stop: oneshot::Sender<()>) {
    interrupts.next().await;
    let first = Instant::now();
    output::note("stopping the trials; interrupt again to leave at once");
    _ = stop.send(());
    while first.elapsed() < DUPLICATE_SIGNAL_WINDOW {
        interrupts.next().await;
    }
}

impl Progress {
    fn observe(&self, Trial { case, side, repeat, passed, failures, time, .. }: &Trial) {
        self.ended.update(|ended| ended + 1);
        self.failed.update(|failed| failed + usize::from(!passed));
        if self.is_live && *passed {
            return;
        }
        let verdict =
            if *passed { style("passed").green() } else { style("failed").red() }.for_stderr();
        let which = if self.has_repeats { format!(" ({side} {repeat})") } else { String::new() };
        let why = failures
            .first()
            .map(|why| format!(": {}", wording::shorten(&sanitize::line(why), 200)));
        let (ended, planned, case, time) =
            (self.ended.get(), self.planned, sanitize::line(case), labels::duration(*time));
        output::note(&format!(
            "[{ended}/{planned}] {case}{which} {verdict} in {time}{}",
            why.unwrap_or_default()
        ));
    }

    async fn animate<Never>(&self) -> Never {
        if !self.is_live {
            return std::future::pending().await;
        }
        loop {
            let (ended, failed, time) =
                (self.ended.get(), self.failed.get(), labels::duration(self.started.elapsed()));
            let row = format!("{ended} of {} trials, {failed} failed, {time}", self.planned);
            let width = usize::from(Term::stderr().size().1).saturating_sub(1);
            output::show_live(&[truncate_str(&row, width, "").into_owned()]);
            tokio::time::sleep(REDRAW_INTERVAL).await;
        }
    }
}
