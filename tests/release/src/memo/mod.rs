//! A small program with hints, a partial, a template and frames, for recordings, configs and overrides.

preflow::flow! {
    /// Writes a memo and reviews it.
    program memo;

    inputs { subject: String }
    flags { formal: bool = false, signed: bool = false }

    struct Draft { title: String, words: u32 }
    struct Cover { title: String, remark: String }

    task draft -> draft: Draft;
    task review(draft) -> remark: String;
    task file(draft, remark) -> page: String { run: file, sink }

    template cover(Cover);
}

async fn file(cx: &Context, draft: &Draft, remark: &str) -> Result<String, preflow::Error> {
    cover(cx, &Cover { title: draft.title.clone(), remark: remark.to_owned() })
}
