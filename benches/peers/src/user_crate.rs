//! A user's crate with one program of any size, built with cargo's default profile.

use std::collections::BTreeSet;
use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use tempfile::TempDir;

use crate::{Bench, measure};

const PARAGRAPH: &str =
    "Read the code that is concerned, change `only` what you must, and say what you did.\n\n";

pub struct UserCrate(TempDir);

impl UserCrate {
    /// One that takes preflow from the working tree, without its default features.
    pub fn minimal(bench: &Bench) -> Result<Self> {
        let [runtime, compiler] = ["runtime", "flow-macros/compiler"].map(|at| bench.root.join(at));
        let dependencies = format!(
            "dependencies.preflow = {{ path = {runtime:?}, default-features = false }}
             build-dependencies.preflow-build.path = {compiler:?}"
        );
        Self::new(bench, &bench.root, &dependencies)
    }

    /// One that takes it from a repository, which cargo builds as it would a registry's package.
    pub fn from_git(bench: &Bench, repository: &Path) -> Result<Self> {
        let url = format!("file://{}", repository.display());
        let dependencies = format!(
            "dependencies.preflow.git = {url:?}
             build-dependencies.preflow-build.git = {url:?}"
        );
        Self::new(bench, repository, &dependencies)
    }

    fn new(bench: &Bench, preflow: &Path, dependencies: &str) -> Result<Self> {
        let this = Self(bench.scratch()?);
        let manifest = format!(
            "workspace = {{}}
             package = {{ name = 'user', edition = '2024' }}
             {dependencies}"
        );
        let root = this.0.path();
        fs::write(root.join("Cargo.toml"), manifest)?;
        fs::write(root.join("build.rs"), r#"fn main() { preflow_build::embed("src"); }"#)?;
        fs::copy(preflow.join("Cargo.lock"), root.join("Cargo.lock"))?;
        this.write_program(5)?;
        measure::output(&mut this.cargo("fetch"))?;
        Ok(this)
    }

    /// Agent tasks with a prompt of 2 KB each, under 64 flags. Each five read the key of the five before, and
    /// have two either-or owners, an optional owner with its fallback, and a read that takes the solver.
    pub fn write_program(&self, tasks: usize) -> Result<()> {
        let flags: String = (0..64).map(|flag| format!("f{flag}: bool = false, ")).collect();
        let group = |group: usize| {
            let [a, b, c] =
                [group, group * 7 + 1, group * 13 + 2].map(|at| format!("flags.f{}", at % 64));
            let (before, k, j) =
                (format!("k{}", group - 1), format!("k{group}"), format!("j{group}"));
            format!(
                "task a{group}({before}) -> {k}: V {{ when: {a} && ({b} || {before}.ok) }}
                 task b{group}({before}) -> {k}: V {{ when: !{a} || !{b} && !{before}.ok }}
                 task c{group}({k}) -> {j}: V {{ when: {c}, optional }}
                 task d{group}({j}?, {k}) -> {j}: V {{ when: !has({j}) && ({c} || {k}.ok) }}
                 task e{group}({j}, {k}) {{ when: {k}.ok && {b} }}\n"
            )
        };
        let groups: String = (1..=tasks / 5).map(group).collect();
        let source = format!(
            "preflow::flow! {{ program user; inputs {{ k0: V }} flags {{ {flags} }}
             struct V {{ ok: bool }}\n{groups} }}
             fn main() {{ println!(\"{{}}\", PROGRAM.name()); }}\n"
        );
        let src = self.0.path().join("src");
        if src.exists() {
            fs::remove_dir_all(&src)?;
        }
        fs::create_dir_all(src.join("agent"))?;
        fs::write(src.join("main.rs"), source)?;
        for name in (1..=tasks / 5)
            .flat_map(|at| ["a", "b", "c", "d", "e"].map(|task| format!("{task}{at}")))
        {
            let head = format!(
                "---\nlabel: Step {name}\n---\n{{{{#if flags.f1}}}}Be brief.{{{{/if}}}}\n\n"
            );
            fs::write(src.join(format!("agent/{name}.md")), head + &PARAGRAPH.repeat(24))?;
        }
        Ok(())
    }

    pub fn append(&self, file: &str, text: &str) -> Result<()> {
        let mut file = OpenOptions::new().append(true).open(self.0.path().join(file))?;
        Ok(file.write_all(text.as_bytes())?)
    }

    /// How many crates a build compiles, besides this one.
    pub fn dependencies(&self) -> Result<usize> {
        let tree = "tree --edges normal,build --prefix none";
        let listed = measure::output(&mut self.cargo(tree))?;
        let crates: BTreeSet<_> =
            listed.lines().map(|line| line.trim_end_matches(" (*)")).collect();
        Ok(crates.len() - 1)
    }

    pub fn cargo(&self, line: &str) -> Command {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(line.split(' ')).arg("--quiet").current_dir(self.0.path());
        cargo.env("CARGO_TARGET_DIR", "target").env("CARGO_INCREMENTAL", "1");
        cargo
    }
}
