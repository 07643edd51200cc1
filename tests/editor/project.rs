//! A crate whose program has one of every construct.

use preflow_test_support::Sandbox;

pub(crate) const MANIFEST: &str =
    "[package]\nname = \"desk\"\n\n[dependencies]\npreflow = \"0.1\"\n";
pub(crate) const BUILD: &str = "fn main() {\n    preflow_build::embed(\"src\");\n}\n";

pub(crate) const FLOW: &str = "src/support/mod.rs";
pub(crate) const REPLY: &str = "src/support/agent/reply.md";
pub(crate) const TRIAGE: &str = "src/support/agent/triage.md";
pub(crate) const TONE: &str = "src/support/agent/partials/tone.md";
pub(crate) const OVERRIDE: &str = "prompts/support/reply.md";

const SUPPORT: &str = r#"preflow::flow! {
    /// Answers a customer.
    program support { returns: route }

    inputs {
        /// What the customer wrote.
        message: String,
        token: Option<Secret>,
        max_rounds: u32 = 3,
    }
    flags { strict: bool = false }

    /// What a customer needs.
    #[serde(rename_all = "camelCase")]
    struct Ticket {
        /// One line on the problem.
        short_title: String,
        tags: Vec<String>,
        order: Option<Order>,
    }
    struct Order { id: u64 }
    enum Route { Answer { text: String }, Escalate { team: String, files: Vec<String> }, Ignore }
    enum Verdict { Accept, Revise { comment: String } }

    /// Finds an order.
    tool find_order(id: u64) -> Order { run: find_order }
    tool refund(id: u64) { run: refund, edits }

    /// Reads the message.
    task triage -> ticket: Ticket { tools: [find_order] }
    task decide(ticket) -> route: Route { check: is_fair }
    task search(ticket) -> hint: String { optional, when: !ticket.tags.is_empty() }
    repeat max_rounds until verdict == Accept {
        task reply(ticket, route, hint?, prev verdict, rounds draft) -> draft: String;
        task sign(draft, ticket) -> verdict: Verdict { ask: "Send \"{{ticket.shortTitle}}\"?\n{{draft}}" }
    }
    for file in route.files when route == Escalate {
        task attach(file, ticket) { prompt: note, edits, tools: [refund] }
    }
    task log(ticket) { prompt: note, after: [decide] }
    task grade(draft) -> score: f64 { call: review { draft, flags.strict } }
    task close(ticket) { run: close, after: [log] }

    template receipt(Ticket);
}

async fn close(cx: &Context, ticket: &Ticket) -> anyhow::Result<()> {
    // The short_title is all that is kept.
    let Ticket { short_title, .. } = ticket;
    println!("{short_title}: {}", receipt(cx, ticket)?);
    Ok(())
}
"#;

const REVIEW: &str = "preflow::flow! {
    program review { returns: score }
    inputs { draft: String, depth: u32 = 1 }
    flags { strict: bool = false }
    task judge -> score: f64;
}
";

const MAIN: &str = r#"mod review;
mod support;

fn title(values: &support::Values) -> &str {
    &values.ticket.short_title
}

fn is_last(task: &str) -> bool {
    task == "reply"
}
"#;

/// The first block of docs/editing.md that is in this language.
pub(crate) fn manual(language: &str) -> &'static str {
    let (_, rest) =
        include_str!("../../docs/editing.md").split_once(&format!("```{language}\n")).unwrap();
    rest.split("```").next().unwrap()
}

pub(crate) fn empty() -> Sandbox {
    Sandbox::new(env!("CARGO_BIN_EXE_preflow"))
}

pub(crate) fn desk() -> Sandbox {
    empty().with_files(&[
        ("Cargo.toml", MANIFEST),
        ("build.rs", BUILD),
        ("preflow.toml", "[tasks.support]\nreply = \"manual\"\n"),
        ("src/main.rs", MAIN),
        ("src/partials/house.md", "Be kind.\n"),
        ("src/review/mod.rs", REVIEW),
        ("src/review/agent/judge.md", "Judge {{draft}}. {{> house}}\n"),
        (FLOW, SUPPORT),
        (TRIAGE, "---\ntools: Read\n---\nRead {{message}}. {{> house}}\n"),
        ("src/support/agent/decide.md", "---\ndependsOn: [triage]\n---\nRoute {{ticket}}.\n"),
        ("src/support/agent/search.md", "Search {{#each ticket.tags}}{{this}} {{/each}}\n"),
        (
            REPLY,
            "---\ntype: reply\ntools: Read, Grep\n---\nReply to {{ticket.shortTitle}}.\n{{> tone}}\n\
             {{#if route == Answer}}Say {{route.text}}.{{/if}}\n{{#if hint}}See {{hint}}.{{/if}}\n\
             {{#if prev.verdict == Revise}}{{prev.verdict.comment}}{{/if}} {{rounds.draft}}\n",
        ),
        (TONE, "Mind {{ticket.shortTitle}}.\n"),
        ("src/support/agent/note.md", "Note {{ticket.tags}}.\n"),
        ("src/support/agent/receipt.md", "Closed: {{shortTitle}}\n"),
        ("src/support/agent/frame/task.md", "You are {{task.name}}. {{task.inputs}}\n"),
        (OVERRIDE, "Reply in short to {{ticket.shortTitle}}. {{> tone}}\n"),
    ])
}
