//! Everything that can wait for a person: a question, an approval and an item of a block.

use std::convert::Infallible;

preflow::flow! {
    /// Asks about each topic, and sends the answers once that is approved.
    program survey;

    inputs { topics: Vec<String> = ["tea", "cake"], key: Secret }

    for topic in topics {
        task ask(topic) -> answer: String { retries: 0 }
    }
    task send(answer) -> sent: String { sink, confirm: "Send the answers?", run: send }
}

async fn send(_: &Context, answers: &[String]) -> Result<String, Infallible> {
    Ok(answers.join(" and "))
}
