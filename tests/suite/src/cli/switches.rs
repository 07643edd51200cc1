//! Conditions of every kind that resolving can settle, for the tests of the graph.

use std::convert::Infallible;

preflow::flow! {
    /// Does nothing, in many ways: <b>&"so"</b></script>.
    program switches;

    inputs { mode: Mode, note: Option<String>, names: Vec<String> = [], ticket: Option<Ticket> }
    traits { big: bool = false }
    flags { quick: bool = false }

    enum Mode { Fresh, Update, Audit }
    struct Ticket { urgent: bool }

    task start { run: nothing }
    /// Finds <what> is there & "says" so.
    task scan -> found: String { after: [start], when: mode != Fresh, run: text }
    task guess(found?) -> found: String { when: !has(found), run: instead }
    task weigh(found) -> heavy: bool { when: traits.big && !flags.quick, run: weigh }
    task trim(heavy?) { when: heavy, run: trim }
    task annotate { after: [trim], when: has(note) || ticket.urgent, optional, run: nothing }
    for name in names when !names.is_empty() {
        task greet { after: [start], when: matches!(mode, Fresh | Audit), run: nothing }
        task wave { after: [greet], when: !flags.quick, run: nothing }
    }
    task end { sink, run: nothing }
}

async fn nothing(_: &Context) -> Result<(), Infallible> {
    Ok(())
}

async fn text(_: &Context) -> Result<String, Infallible> {
    Ok("found".into())
}

async fn instead(_: &Context, _: Option<&str>) -> Result<String, Infallible> {
    Ok("guessed".into())
}

async fn weigh(_: &Context, _: &str) -> Result<bool, Infallible> {
    Ok(true)
}

async fn trim(_: &Context, _: Option<&bool>) -> Result<(), Infallible> {
    Ok(())
}
