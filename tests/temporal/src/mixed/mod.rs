//! One flow with a planner, conditions, an optional task, both blocks, an approval and a secret.

preflow::flow! {
    program mixed;

    inputs { parts: Vec<String> = ["axle", "wheel"], token: Option<Secret> }
    flags { paint: bool = false }

    struct Verdict { passed: bool }

    planner plan;
    task paint { when: flags.paint }
    task polish { optional }
    task decorate { optional }
    for part in parts {
        task make(part) -> piece: String;
    }
    repeat 3 until verdict.passed or continue {
        task fit(piece, prev verdict) { edits }
        task judge -> verdict: Verdict { after: [fit], run: judge }
    }
    task scrap(verdict) { when: !verdict.passed }
    task ship(piece) { after: [judge], confirm: "Ship {{piece}}?" }
    task account(piece?) -> account: String { sink, always }
}

async fn judge(cx: &Context) -> std::io::Result<Verdict> {
    Ok(Verdict { passed: cx.task().round() == Some(2) })
}
