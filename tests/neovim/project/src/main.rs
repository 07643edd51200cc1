mod tidy;
mod triage;

fn main() {
    drop(headline());
}

async fn headline() -> Result<String, preflow::Error> {
    let values = triage::PROGRAM.run(triage::Inputs::new("It crashed.")).await?;
    let advice = values.advice.as_deref().unwrap_or(&values.message);
    Ok(values.ticket.title.clone() + advice)
}
