//! Enums with fields, comparisons, `rounds`, `limit`, `in order`, `backoff` and `ask`.

/// All of them in one flow.
pub mod survey {
    use anyhow::{Result, ensure};

    preflow::flow! {
        program survey;

        inputs { max_rounds: u32 = 3, bar: f32 = 0.7 }
        flags { width: u8 = 2 }

        enum Step { Finish, Search { topics: Vec<String> } }

        repeat max_rounds until step == Finish {
            task steer(rounds notes) -> step: Step { ask: "What next, after {{rounds.notes}}?" }
            for topic in step.topics when step == Search limit flags.width {
                task read(topic) -> notes: String { retries: 1, backoff: "200ms", run: read }
            }
        }
        repeat 2 until has(score) {
            task grade(rounds notes) -> score: f32 { optional, run: grade }
        }
        task choose(score) -> readers: Vec<String> { when: score >= bar, ask: "Who gets it?" }
        task shelve(score) -> readers: Vec<String> { when: score < bar, ask: "Who is told?" }
        for reader in readers in order {
            task send(reader) { run: send }
        }
        task thank(readers) { when: readers.len() > 2, ask: "Thank them?", optional }
    }

    async fn read(cx: &Context, topic: &str) -> Result<String> {
        ensure!(cx.attempt() > 1, "the library is shut");
        Ok(format!("on {topic}"))
    }

    async fn grade(cx: &Context, notes: &[Vec<String>]) -> Result<f32> {
        ensure!(cx.task().round() == Some(2), "too early");
        Ok(if notes.concat().len() == 4 { 0.7 } else { 0.1 })
    }

    async fn send(cx: &Context, reader: &str) -> Result<()> {
        ensure!(reader != "away" || cx.attempt() > 1, "nobody is in");
        Ok(())
    }
}

/// One task, whose first attempt fails.
pub mod patient {
    preflow::flow! {
        program patient;
        task knock -> attempt: u32 { retries: 1, backoff: "8s", run: knock }
    }

    async fn knock(cx: &Context) -> anyhow::Result<u32> {
        crate::plain::step(cx).await?;
        anyhow::ensure!(cx.attempt() > 1, "nobody is in");
        Ok(cx.attempt())
    }
}
