//! A decision with fields under other names in JSON, prompts that rely on its variant, and `rounds`.

preflow::flow! {
    program inquest;

    inputs { max_rounds: u32 = 3 }

    #[serde(tag = "type", rename_all = "kebab-case", rename_all_fields = "camelCase")]
    enum Step {
        GiveUp,
        Finish { final_answer: String },
        #[serde(rename = "dig")]
        Search { topic_names: Vec<String> },
    }

    repeat max_rounds until step != Search {
        task supervise(rounds notes) -> step: Step;
        for topic in step.topic_names when step == Search in order {
            task investigate(topic, step) -> notes: String;
        }
    }
    task conclude(step, rounds notes) -> report: String { when: step == Finish }
    task apologise(step) -> report: String { when: step == GiveUp }
    task count(rounds notes) -> counts: Vec<usize> { run: count }
}

async fn count(_: &Context, notes: &[Vec<String>]) -> std::io::Result<Vec<usize>> {
    Ok(notes.iter().map(Vec::len).collect())
}
