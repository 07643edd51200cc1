//! Checks and embeds the prompts of the programs.

fn main() {
    preflow_build::embed("src");
}
