//! A second `implement`, which takes the item's change up again.

use serde_json::{Value, json};

use crate::fixture::{Fixture, PR_URL, PUBLISH, Values, assert_has};

const LOG: &str = "log --format=%s work-item/SHOP-1";

fn commented() -> Value {
    json!({"comments": "Halves must go to even."})
}

/// The change has been published, and `theirs` is a reviewer's clone with its branch checked out.
fn published() -> Fixture {
    let fixture = Fixture::new();
    fixture.sh("git -C shop push -q origin main");
    fixture.run_item(json!({}), PUBLISH).exits(0);
    fixture.sh("git clone -qb work-item/SHOP-1 origin.git theirs");
    fixture.revise();
    fixture
}

#[test]
fn comments_are_answered_on_the_same_branch_and_pull_request() {
    let fixture = published();
    let run = fixture.run_item(commented(), PUBLISH).exits(0);
    for part in ["taken up again", "Halves must go to even.", "Totals are whole cents", PR_URL] {
        assert_has(&fixture.request(2), part);
    }
    assert_eq!(
        fixture.sh(&format!("git -C origin.git {LOG}")),
        "SHOP-1: Round halves to even\nSHOP-1: Round totals\nStart"
    );
    assert_eq!(fixture.read("prs").matches("Work item SHOP-1").count(), 1);
    assert_has(&fixture.read("new-body"), "Halves go to even.");
    assert_has(&run.text("summary"), "Done, in rounding.txt.");

    fixture.run_item(json!({"kind": "publish"}), &[]).exits(0);
    assert_eq!(fixture.read("comments").matches("Done, in rounding.txt.").count(), 1);
}

#[test]
fn the_policy_judges_the_whole_change_and_the_gate_cannot_be_forgotten() {
    let fixture = Fixture::new();
    fixture.run_item(json!({"gate": "true"}), &[]).exits(0);
    fixture.revise();
    fixture.work("touch more.md");
    fixture
        .run_item(commented(), &[])
        .exits(1)
        .says("the gate `true`; give the input `gate` again");
    let run = fixture.run_item(json!({"comments": "More.", "gate": "true"}), &[]).exits(0);
    assert_eq!(run.value("verdict")["files"], json!(["more.md", "rounding.txt"]));
}

#[test]
fn comments_that_get_no_reply_are_sent_back() {
    let fixture = Fixture::new();
    fixture.run_item(json!({}), &[]).exits(0);
    fixture.run_item(commented(), &[]).exits(1);
    assert_has(&fixture.request(3), "the reviewers are owed an answer");
}

#[test]
fn a_worktree_that_was_moved_or_removed_is_found_or_made_again() {
    for (damage, folder) in [
        ("git -C shop worktree move ../shop.worktrees/SHOP-1 ../moved", "moved"),
        ("rm -rf shop.worktrees", "shop.worktrees/SHOP-1"),
    ] {
        let fixture = Fixture::new();
        fixture.run_item(json!({}), &[]).exits(0);
        fixture.sh(damage);
        fixture.revise();
        fixture.run_item(commented(), &[]).exits(0);
        assert_eq!(fixture.read(format!("{folder}/rounding.txt")), "cents\neven\n");
    }
}

#[test]
fn a_branch_that_was_removed_starts_again_with_no_memory() {
    let fixture = Fixture::new();
    fixture.run_item(json!({"gate": "true"}), &[]).exits(0);
    fixture.sh(
        "cd shop; git worktree remove ../shop.worktrees/SHOP-1; git branch -D work-item/SHOP-1",
    );
    assert_eq!(fixture.run_item(json!({}), &[]).exits(0).value("tree")["earlier"], Value::Null);
}

#[test]
fn a_reviewers_commit_is_brought_in_and_a_merged_base_is_no_part_of_the_change() {
    let fixture = published();
    fixture.sh("cd theirs; touch suggested; git add .; git commit -qm Suggestion; \
        git switch -q main; touch infra/later; git add .; git commit -qm Later; \
        git switch -q -; git merge -q --no-edit main; git push -q origin main HEAD");
    let run = fixture.run_item(commented(), PUBLISH).exits(0);
    assert_eq!(run.value("verdict")["files"], json!(["rounding.txt", "suggested"]));
    assert_has(&fixture.sh(&format!("git -C origin.git {LOG}")), "Round halves to even");
}

#[test]
fn copies_that_have_diverged_stop_the_run_before_the_agent() {
    let fixture = published();
    fixture.sh("git -C theirs commit -q --allow-empty -m Theirs; git -C theirs push -q; \
        git -C shop.worktrees/SHOP-1 commit -q --allow-empty -m Ours");
    fixture.run_item(commented(), PUBLISH).exits(1).says("cannot bring in what origin has");
    assert_eq!(fixture.calls(), 1);
    fixture.sh("git -C shop.worktrees/SHOP-1 merge -q --no-edit origin/work-item/SHOP-1");
    fixture.resume(&[]).exits(0);
}

#[test]
fn a_fresh_clone_takes_the_branch_from_origin() {
    let fixture = published();
    fixture.sh("rm -rf shop shop.worktrees; git clone -qb main origin.git shop");
    let run = fixture.run_item(commented(), PUBLISH).exits(0);
    assert_eq!(run.value("verdict")["files"], json!(["rounding.txt"]));
    assert_eq!(fixture.sh("git -C origin.git show work-item/SHOP-1:rounding.txt"), "cents\neven");
}

#[test]
fn given_comments_will_do_when_gh_cannot_read_the_review() {
    let fixture = published();
    fixture.sh("rm review.json");
    fixture.run_item(json!({}), &[]).exits(1).says("give the input `comments`");
    fixture.run_item(commented(), &[]).exits(0);
    assert_eq!(fixture.sh(&format!("git -C origin.git {LOG}")), "SHOP-1: Round totals\nStart");
}
