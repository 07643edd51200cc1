//! Checks and embeds the prompts of the guides.

fn main() {
    preflow_build::embed("src");
}
