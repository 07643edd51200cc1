use preflow::__private::{schemars, serde};

#[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[serde(crate = "serde")]
#[schemars(crate = "schemars")]
enum Deal {
    Paid { seats: u32, yearly: bool },
    Trial { days: u32 },
    Gift { from: String },
    Free,
}

preflow::flow! {
    program restated;

    inputs { deal: Deal }

    extern enum Deal {
        Paid { seats: u64, .. },
        Trial { dais: u32, .. },
        ..
    }

    task bill { when: deal.seats > 2, ask: "Bill them?" }
}

mod gaps {
    preflow::flow! {
        program gaps;

        enum Step { Search { topics: Vec<String> }, Finish }

        task grade -> score: f64 { ask: "How good is it?" }
        task plan(score) -> step: Step { when: score >= 0.8, ask: "What next?" }
        task redo(score) -> step: Step { when: score <= 0.7, ask: "What now?" }
        for topic in step.topics limit 2 {
            task look(topic) { when: topic > "m", ask: "Found it?" }
        }
        task report(step) { ask: "Done?" }
    }
}

fn main() {}
