// The command line takes its programs as `AnyProgram`s, and has no way to be given a state.

struct Pool;

preflow::flow! {
    program pooled { state: Pool }

    task query { run: query }
}

async fn query(_: &Context) -> std::io::Result<()> {
    Ok(())
}

fn main() {
    let _: &[&dyn preflow::AnyProgram] = &[&PROGRAM];
}
