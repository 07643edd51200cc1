//! One of each kind of file that can be overridden: prompts, a partial, a frame and a lenient template.

preflow::flow! {
    /// Writes a memo and files it.
    program team_memo;

    inputs { topic: String = "lunch" }

    struct Memo { title: String, reader: Option<String> }

    task draft -> memo: Memo;
    task sign_off(memo);
    task file(memo) -> receipt: String { run: file, sink }

    template filed(Memo) { lenient }
}

async fn file(cx: &Context, memo: &Memo) -> anyhow::Result<String> {
    Ok(filed(cx, memo)?)
}
