// Each wrong signature is one error, at the task.

use std::io::Result;

preflow::flow! {
    program signatures;

    struct Notes { title: String }

    task draft -> notes: Notes { run: draft }
    task a(notes) { run: lacks_a_read }
    task b(notes) { run: lacks_the_context }
    task c(notes) { run: takes_it_by_value }
    task d(notes?) { run: forgets_the_option }
    task e { run: is_not_async }
    task f { run: blocking is_async }
    task g -> count: u32 { run: gives_another_type }
    task h -> total: u32 { run: gives_no_result }
    task i { run: is_misspellt }
    task j(notes?) { run: takes_an_option_by_value }
    task k(notes) { run: takes_another_type }
    task l(notes) { run: takes_any_type }
}

async fn draft(_: &Context) -> Result<Notes> {
    Ok(Notes { title: String::new() })
}

async fn lacks_a_read(_: &Context) -> Result<()> {
    Ok(())
}

async fn lacks_the_context(_: &Notes) -> Result<()> {
    Ok(())
}

async fn takes_it_by_value(_: &Context, _: Notes) -> Result<()> {
    Ok(())
}

async fn forgets_the_option(_: &Context, _: &Notes) -> Result<()> {
    Ok(())
}

fn is_not_async(_: &Context) -> Result<()> {
    Ok(())
}

async fn is_async(_: &Context) -> Result<()> {
    Ok(())
}

async fn gives_another_type(_: &Context) -> Result<String> {
    Ok(String::new())
}

async fn gives_no_result(_: &Context) -> u32 {
    0
}

async fn is_misspelt(_: &Context) -> Result<()> {
    Ok(())
}

async fn takes_an_option_by_value(_: &Context, _: Option<Notes>) -> Result<()> {
    Ok(())
}

async fn takes_another_type(_: &Context, _: &str) -> Result<()> {
    Ok(())
}

// This one is right.
async fn takes_any_type(_: &Context, _: impl std::fmt::Debug) -> Result<()> {
    Ok(())
}

fn main() {}
