#![deny(warnings)]

preflow::flow! {
    program exclusion;

    task install { edits, run: work }
    task configure { edits, after: [install], run: work }
    task verify { after: [editors - install], run: work }
}

async fn work(_: &Context) -> std::io::Result<()> {
    Ok(())
}

fn main() {}
