//! The listing itself, on small crates: what it shows, and what leaves it unchanged.

use preflow_test_support::{Ran, Sandbox};

use crate::listing::Api;

/// Documents each crate with the earlier ones as its dependencies, and lists `facade` and `plugin`.
fn listing(crates: &[(&str, &str)]) -> Vec<String> {
    let mut sandbox = Sandbox::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../.ci/api/rustdoc"));
    // The toolchain's own folder, since rustup's proxies need the real home.
    let tools = std::path::Path::new(env!("CARGO")).parent().unwrap().display();
    sandbox.set_env("PATH", format!("{tools}:{}", std::env::var("PATH").unwrap()));
    let mut options = ["--edition=2024", "--crate-type=lib", "-L."].map(str::to_owned).to_vec();
    for (name, source) in crates {
        let file = sandbox.write(format!("{name}.rs"), source);
        Ran::of(sandbox.command().arg(&file).args(&options)).exits(0);
        Ran::of(sandbox.command_of("rustc").arg(&file).args(&options).arg("--emit=metadata"))
            .exits(0);
        options.push(format!("--extern={name}"));
    }
    let files = crates.iter().map(|(name, _)| sandbox.path(format!("doc/{name}.json")));
    let api = Api::read(files, &["facade", "plugin"]);
    [api.lines("facade"), api.lines("plugin")].concat()
}

const WHOLE: &str = "
    mod engine {
        #[derive(Clone)]
        pub struct Reply { pub text: String, shared: std::rc::Rc<()> }
        impl Reply { pub fn len(&self) -> usize { 0 } }
        impl Reply { pub fn clear(&mut self) {} pub fn trim(&mut self) {} }
        pub struct Id(u8);
        pub enum State { Done(Reply), Failed { why: String } }
        pub trait Agent { fn reply(&self) -> Reply; fn close(&self) {} }
    }
    mod cmd {
        pub struct Cmd;
        impl crate::agent::Agent for Cmd { fn reply(&self) -> crate::agent::Reply { loop {} } }
        impl From<Cmd> for crate::State { fn from(_: Cmd) -> Self { loop {} } }
    }
    pub mod agent { pub use crate::cmd::Cmd; pub use crate::engine::{Agent, Reply}; }
    pub mod cli { pub fn main(_: crate::Id) {} }
    pub use engine::{Id, State};";

/// The same API, with more that the crates share among themselves.
const ENGINE: &str = "
    pub mod types {
        #[derive(Clone)]
        pub struct Reply { pub text: String, #[doc(hidden)] pub shared: std::rc::Rc<()> }
        impl Reply { pub fn clear(&mut self) {} pub fn len(&self) -> usize { 0 } /* more */ }
        impl Reply { pub fn trim(&mut self) {} }
        pub enum Phase { Done(Reply), Failed { why: String } }
        impl Phase { #[doc(hidden)] pub fn check(&self, _: crate::Internal) {} }
    }
    #[doc(hidden)] pub mod id { pub struct Id(#[doc(hidden)] pub u8); }
    pub trait Agent {
        fn reply(&self) -> types::Reply;
        fn close(&self) {}
        #[doc(hidden)] fn bind(&self, _: Internal) {}
    }
    #[doc(hidden)] pub struct Settings;
    pub struct Internal;
    pub trait Driver {}
    impl Driver for types::Reply {}
    impl From<Internal> for types::Phase { fn from(_: Internal) -> Self { loop {} } }
    impl Agent for Internal { fn reply(&self) -> types::Reply { loop {} } }";

const AGENTS: &str = "
    pub struct Cmd;
    impl engine::Agent for Cmd {
        fn reply(&self) -> engine::types::Reply { loop {} }
        fn bind(&self, _: engine::Internal) {}
    }
    impl From<Cmd> for engine::types::Phase { fn from(_: Cmd) -> Self { loop {} } }";

const CLI: &str =
    "pub fn main(_: engine::id::Id) {} #[doc(hidden)] pub mod flags { pub struct Json; }";

const FACADE: &str = "
    pub mod agent { pub use agents::*; pub use engine::{Agent, types::Reply}; }
    pub use command_line as cli;
    pub use engine::{Settings, id::Id, types::Phase as State};
    #[doc(hidden)] pub mod __private { pub use engine::{Driver, Internal}; }";

fn split(engine: &str) -> Vec<String> {
    let plugin = "pub fn start(_: impl engine::Agent) -> engine::types::Phase { loop {} }";
    listing(&[
        ("engine", engine),
        ("agents", AGENTS),
        ("command_line", CLI),
        ("facade", FACADE),
        ("plugin", plugin),
    ])
}

#[test]
#[ignore = "reads rustdoc's JSON; see .ci/lint/api"]
fn moving_items_into_other_crates_changes_no_line() {
    let plugin = "pub fn start(_: impl facade::agent::Agent) -> facade::State { loop {} }";
    let whole = listing(&[("facade", WHOLE), ("plugin", plugin)]);
    assert_eq!(split(ENGINE), whole);
    for line in [
        "pub facade::agent::Reply::text: alloc::string::String",
        "pub fn facade::agent::Reply::len(&self) -> usize",
        "impl core::clone::Clone for facade::agent::Reply",
        "impl !core::marker::Send for facade::agent::Reply",
        "impl facade::agent::Agent for facade::agent::Cmd",
        "pub facade::State::Done(facade::agent::Reply)",
        "impl core::convert::From<facade::agent::Cmd> for facade::State",
        "pub struct facade::Id(_)",
        "pub fn facade::cli::main(facade::Id)",
        "pub fn plugin::start(impl facade::agent::Agent) -> facade::State",
    ] {
        assert!(whole.iter().any(|listed| listed == line), "no `{line}` in {whole:#?}");
    }
}

#[test]
#[ignore = "reads rustdoc's JSON; see .ci/lint/api"]
fn what_a_re_exported_type_gains_is_listed_and_a_type_with_no_public_path_is_marked() {
    let before = split(ENGINE);
    let more = "pub fn internal(&self) -> crate::Internal { loop {} }
                pub fn sealed(&self) -> impl crate::sealed::Sealed {}";
    let engine =
        ENGINE.replace("/* more */", more).replace("#[doc(hidden)] pub shared", "pub shared");
    let mut added =
        split(&format!("{engine} mod sealed {{ pub trait Sealed {{}} impl Sealed for () {{}} }}"));
    added.retain(|line| !before.contains(line));
    let expected = [
        "pub facade::agent::Reply::shared: alloc::rc::Rc<()>",
        "pub fn facade::agent::Reply::internal(&self) -> <no public path>::Internal",
        "pub fn facade::agent::Reply::sealed(&self) -> impl <no public path>::Sealed",
    ];
    assert_eq!(added, expected);
}
