//! A planner, optional and dropped tasks, a `for` in a `repeat`, and an approval.

use anyhow::Result;

preflow::flow! {
    /// Looks into some topics until a judge is content, and sends a letter.
    program inquiry;

    inputs { topics: Vec<String> = ["tides", "moss"], rounds: u32 = 2 }
    flags { abroad: bool = false }

    struct Verdict { passed: bool, round: u32 }

    planner plan;
    task north -> north: String;
    task south -> south: String { after: [north] }
    task extra { optional }
    task abroad { when: flags.abroad }

    repeat 3 until verdict.passed {
        for topic in topics {
            task ask(topic, north, prev verdict) -> finding: String;
        }
        task judge(finding, prev verdict) -> verdict: Verdict { run: judge }
    }

    task send(finding, south) -> letter: String { confirm: "Send the letter?", run: send }
}

async fn judge(cx: &Context, _: &[String], before: Option<&Verdict>) -> Result<Verdict> {
    let round = before.map_or(1, |before| before.round + 1);
    Ok(Verdict { passed: round == cx.inputs().rounds, round })
}

async fn send(_: &Context, findings: &[String], south: &str) -> Result<String> {
    Ok(format!("{south}: {}", findings.join("; ")))
}
