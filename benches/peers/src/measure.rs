//! Takes times and peaks of memory. Contenders take turns, so that a machine whose speed drifts slows all alike.

use std::hint::black_box;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

/// Seconds. What the work gives is dropped afterwards.
pub fn timed<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    let _kept = black_box(work());
    start.elapsed().as_secs_f64()
}

/// The median of what each contender gives over so many rounds, after one round to warm up.
pub fn medians<const N: usize>(rounds: usize, contenders: [&dyn Fn() -> f64; N]) -> [f64; N] {
    let all: Vec<_> = (0..=rounds).map(|_| contenders.map(|contender| contender())).collect();
    std::array::from_fn(|contender| {
        let mut own: Vec<_> = all[1..].iter().map(|round| round[contender]).collect();
        own.sort_by(f64::total_cmp);
        own[rounds / 2]
    })
}

/// What a command prints, provided that it succeeds.
pub fn output(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("cannot start {command:?}"))?;
    let stderr = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{command:?} failed:\n{stderr}");
    Ok(String::from_utf8(output.stdout)?)
}

/// Seconds from the start of a process to its exit.
pub fn process_time(command: &mut Command) -> f64 {
    command.stdout(Stdio::null());
    timed(|| assert!(command.status().is_ok_and(|status| status.success()), "{command:?} failed"))
}

/// The most resident bytes of a command, or of any one process that it waits for.
///
/// GNU time stands between, since a child of this process would count this one's memory as its own.
pub fn process_peak(command: &Command) -> Result<f64> {
    let figure = tempfile::NamedTempFile::new()?;
    let mut time = Command::new("time");
    time.args(["--format=%M", "--output"]).arg(figure.path());
    time.arg(command.get_program()).args(command.get_args());
    time.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    output(time.current_dir(command.get_current_dir().unwrap_or(".".as_ref())))?;
    Ok(std::fs::read_to_string(figure)?.trim().parse::<f64>()? * 1024.0)
}
