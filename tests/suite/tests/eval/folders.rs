//! Each trial works in a copy of its case's folder.

use std::fs::File;
use std::path::Path;

use serde_json::json;

use crate::{SEVERE, case, eval, failures, sandbox};

#[test]
#[cfg_attr(windows, ignore = "needs Unix programs")]
fn each_trial_has_a_fresh_copy_which_is_removed() {
    let sandbox = sandbox();
    sandbox.write("evals/shop/src/main", "original\n");
    sandbox.sh("cd evals/shop; chmod +x src/main; ln -s src/main near; ln -s \"$PWD/src\" src/far; ln -s gone dangling");
    sandbox.write("evals/cases.toml", format!("{SEVERE}dir = 'shop'"));
    let script = r#"test -x near && echo "$PWD $(cat near) $(readlink dangling)" >> "$here/seen"; echo edited > src/far/main; cat near >> "$here/after""#;
    sandbox.agent().before_reply("classify", script);
    sandbox.line("eval triage evals/cases.toml --repeat 2").exits(0);
    assert_eq!(sandbox.read("../agent/after"), "edited\nedited\n");
    for line in sandbox.read("../agent/seen").lines() {
        let dir = line.strip_suffix("/shop original gone").unwrap();
        assert!(!Path::new(dir).exists(), "{dir}");
    }
    assert_eq!(sandbox.read("evals/shop/src/main"), "original\n");
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix programs")]
fn a_case_with_no_dir_has_an_empty_folder() {
    let sandbox = sandbox();
    sandbox.agent().before_reply("classify", r#"ls -A > "$here/seen""#);
    eval(&sandbox, SEVERE, "triage").exits(0);
    assert_eq!(sandbox.read("../agent/seen"), "");
}

#[test]
fn a_callees_traits_are_detected_in_the_folder_unless_they_are_given() {
    let sandbox = sandbox();
    sandbox.write("book/GLOSSARY", "");
    sandbox.agent().reply("print/look-up", json!({"status": "done", "summary": "Looked."}));
    let keys = "task = 'print/look_up'\ninputs.text = 'a'\nvalues.fixed = 'a'\ndir = 'book'";
    assert_eq!(failures(&sandbox, "board", keys), [""; 0]);
    eval(&sandbox, &case(&format!("{keys}\ntraits.has_glossary = false")), "board")
        .exits(2)
        .says("`traits.has_glossary` is false");
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix programs")]
fn a_folder_whose_copy_would_lead_outside_or_be_too_large_is_refused() {
    let sandbox = sandbox();
    sandbox.sh("mkdir up through pipe tree large; ln -s ../cases.toml up/link; mkfifo pipe/fifo; echo 'gitdir: /repo/.git' > tree/.git");
    sandbox.sh("ln -s . through/here; ln -s here/../missing through/link");
    File::create(sandbox.path("large/sparse")).unwrap().set_len(257 << 20).unwrap();
    for (dir, why) in [
        ("up", "link: it is a link to ../cases.toml, outside the folder"),
        ("through", "link: it is a link to here/../missing, outside the folder"),
        ("pipe", "fifo: it is no file, folder or link"),
        ("tree", ".git: it names a git repository outside the folder"),
        ("large", "it is over the limit of 256 MiB"),
    ] {
        eval(&sandbox, &format!("{SEVERE}dir = '{dir}'"), "triage")
            .exits(2)
            .says("cases.toml:6:1: ")
            .says(why);
    }
    assert_eq!(sandbox.agent().calls(), [""; 0]);
}

#[test]
#[ignore = "needs bubblewrap; see .ci/tier2/sandbox"]
fn the_sandbox_confines_a_trial() {
    let sandbox = sandbox();
    sandbox
        .agent()
        .before_reply("classify", &format!("touch {}", sandbox.path("../user/escaped").display()));
    eval(&sandbox, SEVERE, "triage --sandbox").exits(0);
    assert!(!sandbox.path("../user/escaped").exists());
    eval(&sandbox, SEVERE, "triage").exits(0);
    assert!(sandbox.path("../user/escaped").exists());
}
