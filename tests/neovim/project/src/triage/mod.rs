use crate::tidy;

preflow::flow! {
    /// Turns a bug report into a ticket and an answer.
    program triage;

    inputs { report: String, max_rounds: u32 = 2 }
    flags { polite: bool = true }

    enum Severity { Low, High }
    enum Verdict { Accept, Revise { comment: String } }
    struct Ticket {
        /// What went wrong, in a line.
        title: String,
        severity: Severity,
        files: Vec<String>,
    }
    extern struct Customer { paying: bool, .. }

    /// Finds tickets with these words.
    tool search(words: String) -> Vec<String> { run: search }

    task look_up -> customer: Customer { run: look_up }
    /// Sorts the report.
    task classify(report) -> ticket: Ticket { tools: [search] }
    task workaround(ticket, customer) -> advice: String { when: ticket.severity == High && customer.paying }
    for file in ticket.files {
        task attach(file) { run: attach, after: [classify] }
    }
    repeat max_rounds until verdict == Accept or continue {
        task answer(ticket, advice?, prev verdict) -> message: String;
        task sign(message) -> verdict: Verdict { ask: "Is this good to go?" }
    }
    task thank(verdict) { when: flags.polite && has(verdict.comment), ask: "Thank them?" }
    task clean(message) -> cleaned: String { call: tidy { text: message } }
    task file_it(ticket) { run: file_it, confirm: "File {{ticket.title}}?" }
}

#[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
pub struct Customer {
    pub paying: bool,
    pub name: String,
}

async fn search(_: &Context, words: String) -> std::io::Result<Vec<String>> {
    Ok(vec![words])
}

async fn look_up(_: &Context) -> std::io::Result<Customer> {
    Ok(Customer { paying: true, name: String::new() })
}

async fn attach(_: &Context, file: &str) -> std::io::Result<()> {
    std::fs::metadata(file).map(drop)
}

async fn file_it(cx: &Context, ticket: &Ticket) -> std::io::Result<()> {
    std::fs::write(cx.dir().join("ticket.txt"), &ticket.title)
}
