//! A person's decisions among agent tasks: one with a payload, an optional one, and one with no key.

preflow::flow! {
    /// Drafts an essay until a person accepts it.
    program essay;

    inputs {
        max_rounds: u32 = 3,
        #[schemars(range(min = 1, max = 5))]
        pages: u32 = 2,
        sources: Vec<String> = ["atlas"],
    }
    flags { width: u8 = 2, extras: bool = false }

    enum Verdict {
        /// It can go out as it is.
        Accept,
        /// It needs another round.
        Revise {
            /// What should change.
            #[schemars(length(max = 40))]
            comment: String,
        },
    }

    for source in sources limit flags.width {
        task cite(source) -> citation: String { backoff: "10ms" }
    }
    repeat max_rounds until verdict == Accept {
        task write(rounds verdict) -> draft: String;
        task sign(draft) -> verdict: Verdict { ask: "Are these {{pages}} pages good to go?" }
    }
    task rate -> stars: u8 { after: [sign], when: flags.extras, ask: "How many stars?", optional }
    task post { after: [rate], when: flags.extras, ask: "Put it in the post." }
}
