//! Neovim, with `preflow lsp` and rust-analyzer, on a copy of `project/`. The tests themselves are in Lua.

use std::path::Path;

use preflow_test_support::Sandbox;

const BINARY: &str = env!("CARGO_BIN_EXE_preflow");
const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn manifest() -> String {
    format!(
        r#"
        [package]
        name = "edited"
        edition = "2024"

        [dependencies]
        preflow = {{ path = "{ROOT}/runtime", default-features = false }}
        schemars = "1"
        serde = {{ version = "1", features = ["derive"] }}

        [build-dependencies]
        preflow-build = {{ path = "{ROOT}/flow-macros/compiler" }}

        [workspace]

        [profile.dev]
        debug = false
        "#
    )
}

fn variable(name: &str) -> std::ffi::OsString {
    std::env::var_os(name).unwrap_or_else(|| panic!("{name} is not set"))
}

#[test]
#[ignore = "needs Neovim and rust-analyzer; see .ci/tier2/neovim"]
fn both_servers_serve_a_crate() {
    let sandbox = Sandbox::new(BINARY);
    // With the workspace's versions, cargo needs no network.
    sandbox.sh(&format!("cp -r '{ROOT}/tests/neovim/project/.' '{ROOT}/Cargo.lock' ."));
    sandbox.write("Cargo.toml", manifest());
    let (_, rest) = include_str!("../../docs/editing.md").split_once("```lua\n").unwrap();
    let setup = sandbox.write("../init.lua", rest.split("```").next().unwrap());

    let commands = [BINARY, env!("CARGO")].map(|it| Path::new(it).parent().unwrap().to_owned());
    let path = variable("PATH");
    let path = std::env::join_paths(commands.into_iter().chain(std::env::split_paths(&path)));
    let mut nvim = sandbox.command_of(variable("PREFLOW_TEST_NVIM"));
    nvim.args(["--clean", "--headless", "-l", &format!("{ROOT}/tests/neovim/main.lua")]);
    nvim.arg(setup).arg(variable("PREFLOW_TEST_RUST_ANALYZER"));
    for kept in ["CARGO_HOME", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN", "RUST_SRC_PATH"] {
        nvim.envs(std::env::var_os(kept).map(|value| (kept, value)));
    }
    nvim.env("PATH", path.unwrap()).env("CARGO_NET_OFFLINE", "true");
    nvim.env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join(".."));
    assert!(nvim.status().unwrap().success());
}
