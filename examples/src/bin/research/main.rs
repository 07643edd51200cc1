//! Researches a question in rounds: a supervisor picks topics, and a few agents look into them at a time.
//!
//! ```sh
//! cargo run -p preflow-examples --bin research -- run research --input 'question=Why is the sky blue?' --dry-run
//! ```

preflow::flow! {
    /// Researches a question, and writes a report that names its sources.
    program research;

    inputs {
        /// What you want to know.
        question: String,
        /// The most rounds of searching.
        #[schemars(range(min = 1, max = 10))]
        max_rounds: u32 = 3,
        /// A report that scores less than this is rewritten with its limits stated.
        #[schemars(range(min = 0, max = 1))]
        bar: f64 = 0.8,
    }

    enum Step {
        /// The findings so far leave part of the question open.
        Search {
            /// What is still unknown, and why it matters to the question.
            reason: String,
            /// Each is a question that one researcher can answer without the others.
            #[schemars(length(min = 1, max = 8))]
            topics: Vec<String>,
        },
        /// The findings answer the question, or more searching would not help.
        Finish,
    }

    struct Finding {
        /// What was found, with its figures and dates.
        answer: String,
        /// The address or the full citation of each source that was opened.
        sources: Vec<String>,
    }

    struct Grade {
        /// Each claim that the findings do not support, and each part of the question that is left open.
        gaps: Vec<String>,
        /// From 0, of no use, to 1, complete and supported throughout.
        #[schemars(range(min = 0, max = 1))]
        score: f64,
    }

    repeat max_rounds until step == Finish or continue {
        task supervise(rounds finding) -> step: Step;
        for topic in step.topics when step == Search limit 4 {
            task investigate(topic, step) -> finding: Finding { retries: 3, backoff: "2s" }
        }
    }
    task write(rounds finding) -> draft: String;
    task grade(draft, rounds finding) -> grade: Grade;
    task qualify(draft, grade) -> qualified: String { when: grade.score < bar || grade.gaps.len() > 3 }
    task publish(draft, qualified?) -> report: String { sink }
}

fn main() -> std::process::ExitCode {
    preflow::cli::main(&[&PROGRAM])
}
