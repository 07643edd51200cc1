//! The four kinds that write no code, and the frames.

use serde_json::json;

use crate::fixture::{Fixture, Values, assert_has};

fn reader() -> Fixture {
    let fixture = Fixture::new();
    fixture.work("pwd > \"$HOME/folder\"");
    fixture
}

#[test]
fn triage_is_structured_and_shows_the_fallbacks() {
    let fixture = reader();
    fixture.value(json!({
        "summary": "Totals keep a third decimal.", "category": "bug", "priority": "high",
        "findings": "See total.txt:1.", "acceptance_criteria": ["1.005 is 1.01"], "open_questions": [],
    }));
    let run = fixture
        .run_item(json!({"kind": "triage", "repo": "acme/shop", "description": " "}), &[])
        .exits(0);
    assert_eq!(run.value("triage")["priority"], "high");
    assert!(run.text("summary").ends_with("## Acceptance criteria\n\n- 1.005 is 1.01"));

    let frame =
        "# Work item SHOP-1: Totals are off\n\n- Type: Unspecified\n- Repository: acme/shop\n";
    assert_has(&fixture.request(1), frame);
    assert_has(&fixture.request(1), "## Description\n\n(no description provided)\n");
    assert_eq!(fixture.sh("git -C shop branch --format='%(refname:short)'"), "main");
}

#[test]
fn a_spec_is_written_in_the_folder_that_repo_names() {
    let fixture = reader();
    fixture.value(json!("1. Round."));
    let run =
        fixture.run_item(json!({"kind": "spec", "repo": "infra", "type": "Bug"}), &[]).exits(0);
    assert_eq!(run.text("summary"), "1. Round.");
    assert!(fixture.read("folder").ends_with("/shop/infra\n"));
    assert_has(&fixture.request(1), "- Type: Bug\n");
}

#[test]
fn an_enriched_issue_can_be_the_next_runs_item() {
    let fixture = reader();
    fixture.value(json!({"title": "Round totals", "type": "Bug", "description": "Use {{cents}}."}));
    let run = fixture.run_item(json!({"kind": "enrich"}), &[]).exits(0);
    assert_eq!(run.text("summary"), "# Round totals\n\nType: Bug\n\nUse {{cents}}.");

    fixture.value(json!({}));
    fixture.run_item(run.value("issue"), &[]).exits(0);
    assert_has(&fixture.request(2), "Use {{cents}}.");
}

#[test]
fn a_review_is_sent_the_checkouts_changes_and_no_report_instruction() {
    let fixture = reader();
    fixture.sh(
        "cd shop; echo 1.01 > total.txt; echo new > notes.txt; touch -t 200101010000 infra/main.tf",
    );
    let index = fixture.sh("cksum shop/.git/index");
    fixture.write("reply", "**Approve**: it rounds.");
    let run = fixture.run_item(json!({"kind": "review"}), &[]).exits(0);

    assert_eq!(run.text("review"), "**Approve**: it rounds.");
    assert_eq!(run.value("diff")["files"], json!(["total.txt"]));
    assert_eq!(run.value("diff")["untracked_files"], json!(["notes.txt"]));
    assert_has(&fixture.request(1), "+1.01");
    assert!(!fixture.request(1).contains("flow-report"));
    assert_eq!(fixture.sh("cksum shop/.git/index"), index);
}

#[test]
fn a_reviews_verdict_is_a_key_and_only_a_plain_approval_is_one() {
    let fixture = reader();
    for (review, verdict) in [
        ("**Approve**: it rounds.", "approve"),
        ("# Review\r\n\r\nVerdict: __APPROVED.__ It rounds.", "approve"),
        ("**Request changes** — I would approve it with a test.", "request_changes"),
        ("Approve once it has a test.", "unclear"),
        ("Approve? No.", "unclear"),
        ("I cannot approve.", "unclear"),
    ] {
        fixture.write("reply", review);
        let run = fixture.run_item(json!({"kind": "review"}), &[]).exits(0);
        assert_eq!(run.value("review_verdict"), verdict, "{review}");
    }
}

#[test]
fn a_review_finds_the_items_own_branch_with_or_without_its_worktree() {
    let fixture = Fixture::new();
    fixture.run_item(json!({}), &[]).exits(0);
    fixture.work("");
    for checked_out in [true, false] {
        let diff = fixture.run_item(json!({"kind": "review"}), &[]).exits(0).value("diff");
        assert_eq!(diff["files"], json!(["rounding.txt"]));
        assert_eq!(diff["checked_out"], checked_out);
        fixture.sh("rm -rf shop.worktrees");
    }
}

#[test]
fn a_review_leaves_out_the_branch_that_the_change_started_from() {
    let fixture = Fixture::new();
    fixture.sh("cd shop; git switch -qc next; touch next.txt; git add .; git commit -qm Next; git switch -q main");
    fixture.run_item(json!({"base": "next"}), &[]).exits(0);
    fixture.work("");
    let diff = fixture.run_item(json!({"kind": "review"}), &[]).exits(0).value("diff");
    assert_eq!(diff["files"], json!(["rounding.txt"]));
}

#[test]
fn the_repositorys_own_name_does_not_mean_its_package() {
    let fixture = reader();
    fixture.write("shop/shop/__init__.py", "");
    fixture.value(json!("1. Round."));
    for (repo, folder) in [("shop", "shop"), ("./shop", "shop/shop")] {
        fixture.run_item(json!({"kind": "spec", "repo": repo}), &[]).exits(0);
        assert_eq!(fixture.read("folder").trim(), fixture.path(folder).to_str().unwrap());
    }
}
