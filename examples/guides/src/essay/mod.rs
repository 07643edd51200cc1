//! Loops until a person approves.

preflow::flow! {
    program essay { returns: draft }

    inputs { topic: String, max_rounds: u32 = 3 }

    enum Verdict { Accept, Revise { comment: String } }

    repeat max_rounds until verdict == Accept {
        task write(prev draft, prev verdict) -> draft: String;
        task sign(draft) -> verdict: Verdict { ask: "Is this good to go?" }
    }
}
