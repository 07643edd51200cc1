//! What a callee finds besides its arguments: a folder, its traits there, and a state.

use std::path::PathBuf;

use anyhow::Result;

use crate::reason;

mod look {
    use std::path::{Path, PathBuf};

    preflow::flow! {
        program look { detect: detect, returns: seen }

        inputs { part: PathBuf }
        traits { name: String = "nowhere", is_empty: bool = true }

        task here -> here: PathBuf { run: folder }
        task below -> below: PathBuf { dir: part, run: folder }
        task tell(here, below) -> seen: Vec<String> { run: tell }
    }

    fn detect(dir: &Path) -> std::io::Result<Traits> {
        Ok(Traits { name: std::fs::read_to_string(dir.join("name"))?, is_empty: false })
    }

    async fn folder(cx: &Context) -> std::io::Result<PathBuf> {
        Ok(cx.dir().to_owned())
    }

    async fn tell(cx: &Context, here: &Path, below: &Path) -> std::io::Result<Vec<String>> {
        let traits = format!("{} {}", cx.traits().name, cx.traits().is_empty);
        Ok(vec![traits, here.display().to_string(), below.display().to_string()])
    }
}

mod descend {
    use std::path::PathBuf;

    preflow::flow! {
        program descend { returns: seen }
        inputs { into: PathBuf }
        task look -> seen: Vec<String> { dir: into, call: super::look { part: "c", traits.is_empty: true } }
    }
}

#[tokio::test]
async fn folders_nest_and_traits_are_detected_in_that_of_the_call() {
    preflow::flow! {
        program tour;

        inputs { first: PathBuf, second: PathBuf }

        task top -> top: Vec<String> { call: look { part: first } }
        task deep -> deep: Vec<String> { dir: first, call: descend { into: second } }
    }
    let scratch = tempfile::tempdir().unwrap();
    let root = dunce::canonicalize(scratch.path()).unwrap();
    std::fs::create_dir_all(root.join("a/b/c")).unwrap();
    std::fs::write(root.join("name"), "top").unwrap();
    std::fs::write(root.join("a/b/name"), "deep").unwrap();
    let run = |second: &str| PROGRAM.run(Inputs::new("a".into(), second.into())).dir(&root);
    let at = |below: &str| root.join(below).components().collect::<PathBuf>().display().to_string();

    let values = run("b").await.unwrap();
    assert_eq!(values.top, ["top false".to_owned(), at(""), at("a")]);
    assert_eq!(values.deep, ["deep true".to_owned(), at("a/b"), at("a/b/c")]);

    for (second, words) in
        [("gone", "does not exist"), ("b/c", "cannot detect the traits of"), ("", "has no value")]
    {
        let summary = run(second).start().await.unwrap().summary().await.unwrap();
        let why = reason(&summary, "deep");
        assert!(why.starts_with("`deep/look` failed") && why.contains(words), "{why}");
    }
}

#[tokio::test]
async fn with_no_folder_the_traits_have_their_defaults() {
    preflow::flow! {
        program homeless;
        task look -> seen: Vec<String> { call: look { part: "." } }
    }
    assert_eq!(PROGRAM.run(Inputs::default()).await.unwrap().seen[0], "nowhere true");
}

pub(crate) struct Shop {
    name: &'static str,
    till: Till,
}

pub(crate) struct Till(u32);

impl AsRef<Till> for Shop {
    fn as_ref(&self) -> &Till {
        &self.till
    }
}

mod count {
    preflow::flow! {
        program count { state: super::Till, returns: cents }
        task count -> cents: u32 { run: count }
    }

    async fn count(cx: &Context) -> std::io::Result<u32> {
        Ok(cx.state().0)
    }
}

mod greet {
    preflow::flow! {
        program greet { returns: greeting }
        task greet -> greeting: String { run: greet }
    }

    async fn greet(cx: &Context) -> std::io::Result<String> {
        Ok(format!("hello from {}", cx.task()))
    }
}

mod audit {
    preflow::flow! {
        program audit { state: super::Shop, returns: line }
        task part -> cents: u32 { call: super::count }
        task none -> greeting: String { call: super::greet }
        task write(cents, greeting) -> line: String { run: write }
    }

    async fn write(cx: &Context, cents: &u32, greeting: &str) -> super::Result<String> {
        Ok(format!("{} has {cents}; {greeting}", cx.state().name))
    }
}

#[tokio::test]
async fn a_callee_has_the_same_state_a_part_of_it_or_none() {
    preflow::flow! {
        program chain { state: Shop }
        task same -> line: String { call: audit }
    }
    let run = PROGRAM.run(Inputs::default()).state(Shop { name: "Corner", till: Till(12) });
    assert_eq!(run.await.unwrap().line, "Corner has 12; hello from same/none/greet");
}
