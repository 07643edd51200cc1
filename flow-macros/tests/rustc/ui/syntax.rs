// Each mistake is one error, and the code that uses the program adds none.

use std::path::PathBuf;

preflow::flow! {
    program syntax { state: PathBuf }

    inputs { range: String = "HEAD" audience: Audience }
    enum Audience { Users, Developers }
    struct Notes(String);
    #[cfg(unix)]
    struct Changes { breaking: bool }

    task collect -> changes: Changes { run: collect }
    task wire-ci;
    task draft(changes, range) -> notes: Notes { when: changes.breaking == true, edits optional }
    task publish(notes) -> String;
    task report(notes)
}

async fn collect(cx: &Context) -> std::io::Result<Changes> {
    Ok(Changes { breaking: cx.inputs().range.is_empty() && cx.state().exists() })
}

async fn title() -> Result<String, preflow::Error> {
    let inputs = Inputs { range: "v1".into(), audience: Audience::Users };
    let values: Values = PROGRAM.run(inputs).state(PathBuf::new()).await?;
    Ok(values.notes.title)
}

fn main() {
    let _ = title();
}
