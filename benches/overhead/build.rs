//! Writes each shape as the `flow!` that a user would.

#[path = "src/shape.rs"]
mod shape;

use shape::{Shape, TASKS};

fn main() {
    let task = |shape: Shape, task| {
        let after: Vec<_> = shape.before(task).iter().map(|earlier| format!("t{earlier}")).collect();
        format!("task t{task} {{ after: [{}], run: super::nothing }}\n", after.join(", "))
    };
    let module = |shape: Shape| {
        let (name, tasks) = (shape.name(), (0..TASKS).map(|at| task(shape, at)).collect::<String>());
        format!("pub mod {name} {{ preflow::flow! {{ program {name};\n{tasks} }} }}\n")
    };
    let out = std::path::PathBuf::from(std::env::var_os("OUT_DIR").expect("cargo sets it"));
    std::fs::write(out.join("flows.rs"), Shape::ALL.map(module).concat()).expect("OUT_DIR is writable");
}
