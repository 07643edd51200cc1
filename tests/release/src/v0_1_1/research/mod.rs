//! Enums with fields, comparisons, the new forms of blocks, an `ask`, a call and a shared prompt.

use anyhow::{Result, ensure};
use preflow::Attachment;

use super::fact_check::{self, Grade};

preflow::flow! {
    program research { isolated, returns: report }

    inputs {
        question: String = "Why are there tides?",
        figure: Attachment,
        #[schemars(range(min = 1, max = 5))]
        max_rounds: u32 = 3,
        bar: f64 = 0.8,
        desks: Vec<String> = ["news", "science"],
    }
    flags { width: u32 = 1 }

    enum Step { Search { topics: Vec<String> }, Finish }
    #[serde(tag = "is")]
    enum Verdict { Accept, Revise { comment: String } }
    extern struct Grade { score: f64, gaps: Vec<String> }

    repeat max_rounds until step == Finish or continue {
        task supervise(question, rounds notes) -> step: Step;
        for topic in step.topics when step == Search limit flags.width {
            task investigate(topic) -> notes: String { retries: 2, backoff: "10ms" }
        }
    }
    repeat 3 until verdict == Accept {
        task write(rounds notes, prev verdict) -> report: String { handoffs: [supervise] }
        task grade(report, figure) -> grade: Grade {
            call: fact_check { text: report, figure, flags.strict: true },
        }
        task sign(report, grade) -> verdict: Verdict {
            ask: "It scored {{grade.score}}. Accept it?",
            check: has_a_comment,
        }
    }
    for desk in desks in order {
        task pitch(desk, report) { prompt: tell }
    }
    task warn(report, grade) { when: grade.score < bar || grade.gaps.len() > 3, prompt: tell }
    task thank(report) { when: matches!(question, "Who?" | "Whom?"), prompt: tell }
}

async fn has_a_comment(_: &Context, verdict: &Verdict, _: &str, _: &Grade) -> Result<()> {
    ensure!(*verdict != Verdict::Revise { comment: String::new() }, "say what should change");
    Ok(())
}
