//! Pushing, the pull request and its comment.

use serde_json::json;

use crate::fixture::{Fixture, PR_URL, PUBLISH, Values, assert_has};

#[test]
fn publishing_pushes_opens_a_pull_request_and_posts_the_receipt() {
    let fixture = Fixture::new();
    let run = fixture.run_item(json!({}), PUBLISH).exits(0);
    assert_eq!(
        fixture.sh("git -C origin.git rev-parse work-item/SHOP-1"),
        run.value("verdict")["commit"]
    );
    let options = ["title", "head", "base"].map(|option| fixture.read(format!("pr--{option}")));
    assert_eq!(options, ["SHOP-1: Round totals", "work-item/SHOP-1", "main"]);
    assert_has(&run.text("receipt"), &format!("\n- PR: {PR_URL}\n"));
    assert_has(&fixture.read("comments"), &run.text("receipt"));
}

#[test]
fn a_base_is_where_the_change_starts_and_where_it_is_aimed() {
    let fixture = Fixture::new();
    fixture.sh("cd shop; git remote set-url origin \"$HOME/origin.git\"; \
         git push -q origin main:release; touch later; git add .; git commit -qm Later");
    fixture.run_item(json!({"base": "origin/release"}), PUBLISH).exits(0);
    assert_eq!(fixture.read("pr--base"), "release");
    assert!(!fixture.path("shop.worktrees/SHOP-1/later").exists());
}

#[test]
fn the_comment_can_be_turned_off() {
    let fixture = Fixture::new();
    let run =
        fixture.run_item(json!({}), &[PUBLISH, &["--flag", "comment=false"]].concat()).exits(0);
    assert_eq!(
        (run.text("pull_request"), fixture.read_or_empty("comments")),
        (PR_URL.to_owned(), String::new())
    );
}

#[test]
fn publishing_again_opens_one_pull_request_and_posts_one_comment() {
    let fixture = Fixture::new();
    // Each call takes effect, and then its answer is lost.
    fixture.sh("touch drop-create drop-comment");
    fixture.run_item(json!({}), PUBLISH).exits(1).says("`gh pr create` failed: connection reset");
    fixture.resume(&[]).exits(1).says("`gh pr comment` failed");
    assert_has(&fixture.resume(&[]).exits(0).text("receipt"), PR_URL);
    fixture.resume(&["--from", "publish"]).exits(0);
    assert_eq!(fixture.read("prs").matches("Work item SHOP-1").count(), 1);
    assert_eq!(fixture.read("comments").matches("Policy decision").count(), 1);
}

#[test]
fn an_empty_change_is_not_published() {
    let fixture = Fixture::new();
    fixture.work("");
    assert_has(&fixture.run_item(json!({}), PUBLISH).exits(0).text("receipt"), "Files changed: 0");
    assert_eq!(fixture.sh("git -C origin.git branch") + &fixture.read_or_empty("prs"), "");
}

#[test]
fn an_awkward_key_and_title_stay_text() {
    let fixture = Fixture::new();
    fixture.value(json!({}));
    let (key, title) = ("-f ../../x 'y'.lock", "--draft \"$(touch made)\" <b>");
    let run = fixture.run_item(json!({"key": key, "title": title}), PUBLISH).exits(0);
    assert_eq!(
        run.value("tree")["path"],
        fixture.path("shop.worktrees/f-x-y-lock").to_str().unwrap()
    );
    assert_eq!(fixture.read("pr--title"), format!("{key}: {title}"));
    assert_eq!(
        fixture.sh("git -C origin.git log -1 --format=%s work-item/f-x-y-lock"),
        format!("{key}: {title}")
    );
    assert_has(&fixture.read("prs"), "\\<b>");
    assert_eq!(fixture.sh("find . -name made"), "");
}

#[test]
fn a_finished_change_is_published_later_with_no_agent() {
    let fixture = Fixture::new();
    let made = fixture.run_item(json!({"gate": "test ! -e ~/broken"}), &[]).exits(0);
    assert_has(&made.text("summary"), "`kind=publish`");
    fixture.sh("git -C shop switch -qc elsewhere");
    let publish =
        || fixture.run_item(json!({"kind": "publish", "gate": "test ! -e ~/broken"}), &[]);

    fixture.sh("touch shop.worktrees/SHOP-1/scratch");
    publish().exits(1).says("has changes that are not committed");
    fixture.sh("git -C shop.worktrees/SHOP-1 reset -q --hard; touch broken");
    publish().exits(1).says("run-gate#1: the gate did not pass");
    assert_eq!(fixture.sh("rm broken; git -C origin.git branch"), "");

    let run = publish().exits(0);
    assert_eq!((run.text("pull_request"), fixture.calls()), (PR_URL.to_owned(), 1));
    let pushed = fixture.sh("git -C origin.git rev-parse work-item/SHOP-1");
    assert_eq!(pushed, made.value("verdict")["commit"]);
    let options = ["title", "base"].map(|option| fixture.read(format!("pr--{option}")));
    assert_eq!(options, ["SHOP-1: Round totals", "main"]);
    assert_has(&fixture.read("comments"), "Agent intent: Totals are whole cents");
}

#[test]
fn publishing_later_is_no_way_round_the_policy() {
    let fixture = Fixture::new();
    fixture.run_under("default = 'block'", &[]).exits(1);
    fixture
        .run_item(json!({"kind": "publish"}), &[])
        .exits(1)
        .says("give the input `policy` again");
    let item = json!({"kind": "publish", "policy": "../policy.toml"});
    fixture.run_item(item.clone(), &[]).exits(1).says("the policy blocks this change");
    fixture.write("policy.toml", "default = 'require_approval'");
    fixture.run_item(item, &[]).exits(3);
    assert_eq!(fixture.sh("git -C origin.git branch"), "");
    fixture.resume(&["--approve", "approve"]).exits(0);
    assert_has(&fixture.read("comments"), "Policy decision: APPROVED");
}

#[test]
fn a_change_that_the_first_release_logged_can_be_published() {
    let fixture = Fixture::new();
    fixture.run_item(json!({}), &[]).exits(0);
    let mut entry = fixture.decisions().remove(0);
    entry
        .as_object_mut()
        .unwrap()
        .retain(|name, _| !["change", "gate", "base_branch"].contains(&&**name));
    fixture.write("shop/.git/preflow/decisions.jsonl", entry.to_string());
    let run = fixture.run_item(json!({"kind": "publish"}), &[]).exits(0);
    assert_has(&run.text("receipt"), "Agent intent: Totals are whole cents");
    assert_eq!(fixture.read("pr--title"), "SHOP-1: Totals are off");
}
