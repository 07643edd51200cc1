//! Drafts a text and revises it. A critic sends weak drafts back, and a person has the last word on the rest.
//!
//! ```sh
//! cargo run -p preflow-examples --bin revise -- run revise --input 'brief=Announce the move to Leeds' --dry-run
//! ```

preflow::flow! {
    /// Drafts a text, and revises it until you accept it.
    program revise;

    inputs {
        /// What to write, and for whom.
        brief: String,
        /// The most drafts.
        max_rounds: u32 = 5,
        /// You are shown only drafts that the critic scores at least this.
        #[schemars(range(min = 0, max = 1))]
        bar: f64 = 0.7,
    }

    struct Critique {
        /// Each quotes a passage, and says what is wrong with it. The worst comes first.
        problems: Vec<String>,
        /// From 0, off the brief, to 1, ready to send.
        #[schemars(range(min = 0, max = 1))]
        score: f64,
    }

    enum Verdict {
        /// It is ready to send.
        Accept,
        /// It needs another draft.
        Revise {
            /// What should change.
            comment: String,
        },
    }

    repeat max_rounds until has(verdict) && verdict == Accept {
        task write(prev draft, prev critique, rounds verdict) -> draft: String { backoff: "2s" }
        task criticize(draft, rounds verdict) -> critique: Critique { backoff: "2s" }
        task sign(draft, critique) -> verdict: Verdict {
            when: critique.score >= bar,
            ask: "The critic gives it {{critique.score}}. Is it ready to send?",
        }
    }
    task save(draft) -> receipt: String { sink, edits, run: save }
}

/// Saves the accepted text beside your other files, under a name that replaces none of them.
async fn save(cx: &Context, draft: &str) -> std::io::Result<String> {
    let file = cx.dir().join(format!("draft-{}.md", cx.run_id()));
    std::fs::write(&file, draft)?;
    Ok(format!("The accepted text is in {}", file.display()))
}

fn main() -> std::process::ExitCode {
    preflow::cli::main(&[&PROGRAM])
}
