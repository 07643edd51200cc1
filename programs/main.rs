//! The `preflow` command.

fn main() {}
