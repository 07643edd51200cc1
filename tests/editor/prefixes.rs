//! Any prefix of any shipped prompt or flow, as if it were being typed, gets an answer to every request.

use std::fs;
use std::path::{Path, PathBuf};

use preflow_test_support::slashed;
use serde_json::json;

use crate::project::{BUILD, MANIFEST, empty};
use crate::session::Session;

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let mut paths =
        Vec::from_iter(fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()));
    paths.sort();
    paths
        .into_iter()
        .flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] })
        .collect()
}

/// Each program's prompts, and its `flow!` without the Rust around it, with all the shared partials.
fn programs() -> Vec<Vec<(String, String)>> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("programs");
    let read = |file: &PathBuf| {
        let text = fs::read_to_string(file).unwrap();
        let flow = text.find("preflow::flow! {").map(|start| &text[start..]);
        let flow = flow.map(|flow| &flow[..flow.find("\n}\n").unwrap() + 3]);
        let text = if file.extension().unwrap() == "md" { Some(&*text) } else { flow };
        Some((
            slashed(&format!("src/{}", file.strip_prefix(&root).unwrap().display())),
            text?.to_owned(),
        ))
    };
    let files = Vec::from_iter(files_under(&root).iter().filter_map(read));
    let folders = files.iter().filter_map(|(name, _)| name.strip_suffix("mod.rs"));
    let of = |folder: &str| {
        files
            .iter()
            .filter(|(name, _)| name.starts_with(folder) || name.starts_with("src/partials/"))
            .cloned()
            .collect()
    };
    folders.map(of).collect()
}

/// Types every `step`th prefix. A shared partial is typed once, in the first program that includes it.
fn type_prefixes(step: usize) {
    let (programs, mut typed, mut count) = (programs(), Vec::new(), 0_usize);
    assert_eq!(programs.len(), 9);
    for files in &programs {
        let includes = |name: &str| {
            let tag = format!(
                "> {}}}}}",
                name.trim_start_matches("src/partials/").trim_end_matches(".md")
            );
            !name.starts_with("src/partials/") || files.iter().any(|(_, text)| text.contains(&tag))
        };
        let sandbox = empty().with_files(&[("Cargo.toml", MANIFEST), ("build.rs", BUILD)]);
        files.iter().for_each(|(name, text)| drop(sandbox.write(name, text)));
        let mut session = Session::showing_flow_errors(sandbox);
        assert_eq!(session.marked(), [""; 0]);
        for (name, text) in files.iter().filter(|(name, _)| includes(name)) {
            if typed.contains(name) {
                continue;
            }
            typed.push(name.clone());
            for (end, _) in text.char_indices().filter(|_| {
                count += 1;
                count % step == 0
            }) {
                let prefix = &text[..end];
                // An editor that pairs brackets keeps a flow's own brace.
                let closed = name.ends_with(".rs").then(|| format!("{prefix}‸\n}}"));
                for marked in [format!("{prefix}‸")].into_iter().chain(closed) {
                    let mut at = session.typing(name, &marked);
                    at["context"] = json!({ "diagnostics": [] });
                    at["range"] = json!({ "start": at["position"], "end": at["position"] });
                    ["completion", "hover", "codeAction"]
                        .iter()
                        .for_each(|method| drop(session.ask(method, at.clone())));
                }
            }
            session.write(name, text);
        }
        assert_eq!(session.marked(), [""; 0]);
    }
}

#[test]
fn a_sample_of_the_prefixes() {
    type_prefixes(1499);
}

#[test]
#[ignore = "takes minutes; .ci/release runs it"]
fn every_prefix() {
    type_prefixes(1);
}
