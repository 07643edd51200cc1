//! The programs of the manual's guides. `replies.toml` stands in for a model. In this crate's folder:
//!
//! ```sh
//! cargo run -- run survey --input topic=tides --agent replay:replies.toml
//! ```

mod article;
mod essay;
mod fact_check;
mod release_notes;
mod support;
mod survey;

fn main() -> std::process::ExitCode {
    preflow::cli::main(&[
        &article::PROGRAM,
        &essay::PROGRAM,
        &release_notes::PROGRAM,
        &support::PROGRAM,
        &survey::PROGRAM,
    ])
}
