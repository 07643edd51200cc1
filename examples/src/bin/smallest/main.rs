//! The smallest program: one task, whose prompt is agent/write.md.
//!
//! ```sh
//! cargo run -p preflow-examples --bin smallest -- run haiku --input topic=rain --dry-run
//! ```

preflow::flow! {
    /// Writes a haiku.
    program haiku;

    inputs { topic: String }

    task write -> poem: String;
}

fn main() -> std::process::ExitCode {
    preflow::cli::main(&[&PROGRAM])
}
