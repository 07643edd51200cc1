//! Repositories with submodules.

use serde_json::json;

use crate::fixture::{Fixture, Values, assert_has};

const GATE: &str = "test -e 'vendor/my money/rates' && test -e 'vendor/my money/iso/codes'";

/// `shop` has the submodule `money`, which has the submodule `iso`.
fn nested() -> Fixture {
    let fixture = Fixture::new();
    fixture.sh("allow='git -c protocol.file.allow=always'
        git init -q iso; (cd iso; touch codes; git add .; git commit -qm Codes)
        git init -q money; (cd money; touch rates; $allow submodule -q add ~/iso iso; git add .; git commit -qm Rates)
        cd shop; $allow submodule -q add ~/money 'vendor/my money'; git commit -qm Money
        $allow submodule -q update --init --recursive");
    fixture
}

#[test]
fn they_are_filled_from_the_checkout_at_any_depth_which_is_left_as_it_was() {
    let fixture = nested();
    let state =
        "rm -rf iso money; cd shop; cat .git/config; git status --short; git submodule status";
    let before = fixture.sh(state);
    let run = fixture.run_item(json!({"gate": GATE}), &[]).exits(0);
    assert_eq!(run.value("verdict")["files"], json!(["rounding.txt"]));
    assert_eq!((fixture.calls(), fixture.sh(state)), (1, before));
    let origin = fixture.sh("git -C 'shop.worktrees/SHOP-1/vendor/my money' remote get-url origin");
    assert_eq!(origin, fixture.path("money").to_str().unwrap());

    fixture.revise();
    fixture.run_item(json!({"gate": GATE, "comments": "More."}), &[]).exits(0);
}

#[test]
fn one_that_the_checkout_lacks_is_fetched_or_else_named_to_the_agent() {
    let fixture = nested();
    fixture.sh("mv shop first; git clone -q first shop");
    // Git's own default forbids a submodule that is a folder.
    let run = fixture.run_item(json!({}), &[]).exits(0);
    assert_eq!(run.value("tree")["empty_submodules"], json!(["vendor/my money"]));
    assert_has(&fixture.request(1), "could not be fetched");

    fixture.sh("git config --global protocol.file.allow always");
    fixture.run_item(json!({"key": "SHOP-2", "gate": GATE}), &[]).exits(0);
    assert!(!fixture.read("shop/.git/config").contains("submodule"));
}

#[test]
fn one_whose_commit_is_nowhere_stays_empty_and_out_of_the_change() {
    let fixture = nested();
    fixture.sh(
        "cd shop; git update-index --cacheinfo \"160000,$(git rev-parse HEAD),vendor/my money\"
        git commit -qm Lost",
    );
    let run = fixture.run_item(json!({}), &[]).exits(0);
    assert_eq!(run.value("tree")["empty_submodules"], json!(["vendor/my money"]));
    assert_eq!(run.value("verdict")["files"], json!(["rounding.txt"]));
}

#[test]
#[ignore = "needs bubblewrap: run .ci/tier2/sandbox"]
fn in_the_sandbox_a_change_is_made_and_revised_and_only_the_worktree_is_written() {
    let fixture = nested();
    fixture.revise();
    let work = "git status >&2; git -C vendor/my* log >&2; echo x >> mine; touch ~/shop/stray || :";
    fixture.write("bin/agent", format!("#!/bin/sh -e\ncat > /dev/null; {work}; cat ~/reply"));
    for comments in ["", "More."] {
        fixture.run_item(json!({"gate": GATE, "comments": comments}), &["--sandbox"]).exits(0);
    }
    assert_eq!(fixture.sh("git -C shop show work-item/SHOP-1:mine"), "x\nx");
    assert!(!fixture.path("shop/stray").exists());
}

#[test]
fn work_inside_one_is_sent_back_and_not_dropped_in_silence() {
    for (work, fault) in [
        ("echo 2 > rates", "files in the submodule vendor/my money have been changed"),
        ("echo 2 > iso/codes", "files in the submodule vendor/my money have been changed"),
        ("git commit -q --allow-empty -m Mine", "a commit that its own remote does not have"),
    ] {
        let fixture = nested();
        let undo = "git submodule -q update --recursive --force; touch proper";
        fixture.work(&format!("if [ $CALL = 1 ]; then cd vendor/my*; {work}; else {undo}; fi"));
        let run = fixture.run_item(json!({}), &[]).exits(0);
        assert_has(&fixture.request(2), fault);
        assert_eq!(run.value("verdict")["files"], json!(["proper"]));
    }
}
