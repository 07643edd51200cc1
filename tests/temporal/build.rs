//! Embeds the prompts of the test programs.

fn main() {
    preflow_build::embed("src");
}
