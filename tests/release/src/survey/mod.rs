//! A program that can wait in five places at once: at the top, in each kind of block, and in each
//! kind inside the other.

preflow::flow! {
    /// Surveys some topics.
    program survey;

    inputs { topics: Vec<String> = ["tides", "moss"], token: Option<Secret> }
    traits { coastal: bool = true }
    flags { approvals: bool = false, undo: bool = false }

    struct Outline { parts: Vec<String> }
    struct Finding { text: String, sure: bool }

    planner plan -> outline: Outline;
    task extra { optional }
    task aside -> aside: String { optional, retries: 0 }

    task sign { when: flags.approvals, confirm: "Begin?", run: pass }
    task intro -> intro: String { when: traits.coastal, after: [sign] }
    task undo { when: flags.undo, after: [intro], always, confirm: "Roll back?", run: pass }

    for topic in topics {
        task sign_item { when: flags.approvals, confirm: "Study it?", run: pass }
        task study(topic) -> finding: Finding { after: [sign_item] }
    }

    repeat 3 until passed {
        task sign_round { when: flags.approvals, confirm: "Draft it?", run: pass }
        task draft(prev draft) -> draft: String { after: [sign_round] }
        task judge(draft) -> passed: bool { run: judge }
    }

    repeat 3 until smooth {
        for part in outline.parts {
            task sign_part { when: flags.approvals, confirm: "Polish it?", run: pass }
            task polish(part) -> polished: String { after: [sign_part] }
        }
        task compare(polished, prev polished) -> smooth: bool { run: compare }
    }

    for subject in topics {
        repeat 2 until verified {
            task sign_check { when: flags.approvals, confirm: "Verify it?", run: pass }
            task verify(subject) -> verified: bool { after: [sign_check] }
        }
    }

    task mail { when: flags.approvals, seeded, confirm: "Mail it?", run: pass }
    task unlock { when: has(token), after: [intro], run: unlock }
    task report(intro?, finding?, draft?, polished?, verified?) -> report: String {
        sink,
        always,
        run: blocking report,
    }
}

async fn pass(_: &Context) -> anyhow::Result<()> {
    Ok(())
}

async fn judge(cx: &Context, _: &str) -> anyhow::Result<bool> {
    Ok(cx.task().round() == Some(2))
}

async fn compare(_: &Context, now: &[String], before: Option<&[String]>) -> anyhow::Result<bool> {
    Ok(before == Some(now))
}

async fn unlock(cx: &Context) -> anyhow::Result<()> {
    let token = cx.inputs().token.as_ref().map(preflow::Secret::expose);
    anyhow::ensure!(token == Some("open sesame"), "that is not the token");
    Ok(())
}

fn report(
    cx: &Context,
    intro: Option<&str>,
    finding: Option<&[Finding]>,
    draft: Option<&str>,
    polished: Option<&[String]>,
    verified: Option<&[bool]>,
) -> anyhow::Result<String> {
    let failed = cx.failures().iter().filter(|failure| !failure.optional).count();
    Ok(serde_json::json!([intro, finding, draft, polished, verified, failed]).to_string())
}
