//! All that a request can hold beyond its values: a note, handoffs of rounds and items, and failures.

use crate::cli::proof;

preflow::flow! {
    program board;

    inputs { topics: Vec<String> = ["tea", "cake"], place: String = "." }

    planner plan;
    task guess -> motto: String { optional, retries: 0 }
    task coin(motto?) -> motto: String { when: !has(motto) }
    repeat 3 until agreed {
        for topic in topics in order {
            task speak(topic, prev agreed, rounds agreed) -> speech: String;
        }
        task vote(speech, motto) -> agreed: bool;
    }
    task minute(agreed) -> minutes: String { isolated, handoffs: [coin], dir: place }
    task print(minutes) -> page: String { call: proof { text: minutes, columns: 2 } }
    task close(page?) { sink, always }
}
