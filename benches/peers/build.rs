//! Writes each shape as the `flow!` that a user would, and embeds the prompts of the other flows.

#[path = "src/shape.rs"]
mod shape;

use shape::{Shape, TASKS};

fn module(name: &str, shape: Shape, tasks: usize) -> String {
    let task = |task| {
        let after: Vec<_> = shape.before(task).iter().map(|at| format!("t{at}")).collect();
        format!("task t{task} {{ after: [{}], run: super::nothing }}\n", after.join(", "))
    };
    let tasks: String = (0..tasks).map(task).collect();
    format!("pub mod {name} {{ preflow::flow! {{ program {name};\n{tasks} }} }}\n")
}

fn main() {
    let compared =
        [Shape::Chain, Shape::Fan, Shape::Layers].map(|shape| module(&shape.name(), shape, TASKS));
    let scaled = [500, 5_000].map(|tasks| module(&format!("layers_{tasks}"), Shape::Layers, tasks));
    let out = std::path::PathBuf::from(std::env::var_os("OUT_DIR").expect("cargo sets it"));
    std::fs::write(out.join("shapes.rs"), compared.concat() + &scaled.concat())
        .expect("OUT_DIR is writable");
    preflow_build::embed("src/flows");
    println!("cargo::rerun-if-changed=src/shape.rs");
}
