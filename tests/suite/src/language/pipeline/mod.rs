//! A planner, nested blocks, `prev`, `confirm`, a secret and a template.

use anyhow::Result;

preflow::flow! {
    /// Writes one job for each step of a design, until they pass a check.
    program pipeline;

    inputs { request: String, token: Option<Secret> }
    flags { lint: bool = false }

    #[serde(rename_all = "camelCase")]
    struct Design { step_names: Vec<String> }
    struct Verdict { passed: bool, round: u32 }
    struct Receipt { jobs: usize, rounds: u32 }

    planner plan -> design: Design;

    repeat 3 until verdict.passed {
        for step in design.step_names {
            task write_job(step, prev verdict) -> job: String;
            task lint(job) -> warnings: u32 { when: flags.lint, run: blocking lint }
        }
        task check(job, prev verdict) -> verdict: Verdict { run: check }
    }

    task announce(verdict) { seeded, confirm: "Announce round {{verdict.round}}?" }
    task account(job?, verdict?) -> account: String { sink, always, run: account, timeout: "1m 30s" }

    template receipt(Receipt) { lenient }
}

fn lint(_: &Context, job: &str) -> Result<u32> {
    Ok(job.matches("todo").count().try_into()?)
}

async fn check(_: &Context, jobs: &[String], before: Option<&Verdict>) -> Result<Verdict> {
    let round = before.map_or(1, |before| before.round + 1);
    Ok(Verdict { passed: jobs.iter().all(|job| !job.is_empty()), round })
}

async fn account(
    cx: &Context,
    jobs: Option<&[String]>,
    verdict: Option<&Verdict>,
) -> Result<String> {
    let jobs = jobs.map_or(0, <[String]>::len);
    Ok(receipt(cx, &Receipt { jobs, rounds: verdict.map_or(0, |verdict| verdict.round) })?)
}
