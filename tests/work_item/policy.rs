//! The three decisions, what the policy sees, the log and the receipt.

use serde_json::{Value, json};

use crate::fixture::{Fixture, Values, assert_has};

const BLOCK_INFRA: &str = "[[rule]]\ndecision = 'block'\npaths = ['infra/']\nreason = 'Ask ops'";
const APPROVE_TEXT: &str = "[[rule]]\ndecision = 'REQUIRE APPROVAL'\npaths = ['*.txt']";

/// The policy in the manual.
fn documented_policy() -> &'static str {
    let manual = include_str!("../../docs/programs/work-item.md");
    manual.split_once("```toml\n").unwrap().1.split_once("```").unwrap().0
}

fn decision(policy: &str, work: &str, change: Value) -> Value {
    let fixture = Fixture::new();
    fixture.work(work);
    fixture.value(change);
    fixture.run_under(policy, &[]).value("verdict")["decision"].take()
}

fn events(fixture: &Fixture) -> Vec<Value> {
    fixture.decisions().iter().map(|entry| entry["event"].clone()).collect()
}

fn declaring(surface: &str) -> Value {
    json!({"receipt": {"intent": "x", "risks": [{"surface": surface, "note": "y"}]}})
}

#[test]
fn an_allowed_change_is_logged_and_has_a_receipt() {
    let fixture = Fixture::new();
    let run = fixture.run_under(BLOCK_INFRA, &[]).exits(0);
    let [entry] = &fixture.decisions()[..] else { panic!("{:?}", fixture.decisions()) };
    assert_eq!(entry["commit"], fixture.sh("git -C shop rev-parse work-item/SHOP-1"));
    let (time, id) = (entry["timestamp"].as_str().unwrap(), entry["run"].as_str().unwrap());
    assert!(humantime::parse_rfc3339(time).is_ok());
    assert_eq!(
        run.text("receipt"),
        format!(
            "### Policy decision: ALLOW\n\n- Work item: SHOP-1\n- Reason: no rule matches rounding.txt\n\
             - Policy: policy.toml\n- Agent intent: Totals are whole cents\n- Risk surfaces: app\n  \
             - app: Old totals may shift\n- Files changed: 1\n  - `rounding.txt`\n\
             - Decided at {time}, in the run `{id}`\n"
        )
    );
}

#[test]
fn a_blocked_change_is_kept_and_never_published() {
    let fixture = Fixture::new();
    fixture.work("echo 2 > infra/main.tf; echo a > a.txt");
    let policy =
        format!("{APPROVE_TEXT}\n{BLOCK_INFRA}\n[[rule]]\ndecision = 'allow'\npaths = ['*']");
    let run = fixture.run_under(&policy, &["--flag", "publish=true", "--yes"]).exits(1);
    let run = run.says("Ask ops (rule 2 matches infra/main.tf). It is kept in");
    assert_has(&run.text("receipt"), "Policy decision: BLOCK");
    fixture.resume(&["--yes"]).exits(1);
    assert_eq!(fixture.read("shop.worktrees/SHOP-1/infra/main.tf"), "2\n");
    assert_eq!(
        (fixture.decisions().len(), fixture.sh("git -C origin.git branch")),
        (1, String::new())
    );
}

#[test]
fn an_approval_is_waited_for_and_logged() {
    let fixture = Fixture::new();
    fixture.work("echo a > a.txt; echo b > b.md");
    let run = fixture
        .run_under(APPROVE_TEXT, &[])
        .exits(3)
        .says("Reason: rule 1 matches a.txt")
        .says("  b.md");
    assert_has(&run.text("receipt"), "Policy decision: REQUIRE APPROVAL");
    fixture.resume(&[]).exits(3);
    let run = fixture.resume(&["--approve", "approve"]).exits(0);
    assert_eq!(events(&fixture), ["decided", "approved"]);
    assert_eq!(run.value("approval"), "approved");
    assert_has(&run.text("summary"), "Policy decision: APPROVED");
    assert!(!run.text("summary").contains("REQUIRE APPROVAL"));
}

#[test]
fn a_rejected_change_is_not_published() {
    let fixture = Fixture::new();
    fixture.run_under(APPROVE_TEXT, &["--flag", "publish=true"]).exits(3);
    let run = fixture.resume(&["--reject", "approve"]).exits(1);
    assert_has(&run.text("summary"), "REQUIRE APPROVAL");
    assert_has(&run.text("receipt"), "- Approval: rejected\n");
    assert_eq!(run.value("approval"), "rejected");
    assert_eq!(fixture.sh("git -C origin.git branch"), "");

    fixture.resume(&[]).exits(3);
    let run = fixture.resume(&["--approve", "approve"]).exits(0);
    assert_has(&run.text("receipt"), "Policy decision: APPROVED");
    assert_eq!(events(&fixture), ["decided", "rejected", "approved"]);
}

#[test]
fn an_approval_is_void_once_the_change_has_moved() {
    for edit in
        ["echo more >> rounding.txt", "touch new.txt", "git commit -q --allow-empty -m More"]
    {
        let fixture = Fixture::new();
        fixture.run_under(APPROVE_TEXT, &["--flag", "publish=true"]).exits(3);
        fixture.sh(&format!("cd shop.worktrees/SHOP-1; {edit}"));
        let run = fixture.resume(&["--approve", "approve"]).exits(1).says("--from judge");
        assert_eq!((run.value("approval"), events(&fixture).len()), (json!("void"), 1));
        assert_eq!(fixture.sh("git -C origin.git branch"), "");

        fixture.resume(&["--from", "judge"]).exits(3);
        fixture.resume(&["--approve", "approve"]).exits(0);
        let tip =
            |repository| fixture.sh(&format!("git -C {repository} rev-parse work-item/SHOP-1"));
        assert_eq!((tip("origin.git"), fixture.calls()), (tip("shop"), 1));
    }
}

#[test]
fn a_change_edited_by_hand_must_pass_the_gate_again() {
    let fixture = Fixture::new();
    fixture.run_item(json!({"gate": "grep cents rounding.txt"}), &[]).exits(0);
    fixture.write("shop.worktrees/SHOP-1/rounding.txt", "dollars");
    fixture.resume(&["--from", "judge"]).exits(1).says("no longer passes the gate");
}

#[test]
fn the_policy_sees_every_way_of_touching_a_path() {
    let ways = [
        "touch infra/new.tf",
        "rm infra/main.tf",
        "chmod +x infra/main.tf",
        "git mv infra/main.tf main.tf",
        "mv total.txt infra/",
        "touch 'infra/é \"quoted\"\nline'",
        "echo 2 > infra/main.tf; git commit -qam Edit",
        "touch infra/key; git add .; git commit -qm Add; git rm -q infra/key; git commit -qm Remove",
    ];
    for work in ways {
        assert_eq!(decision(BLOCK_INFRA, work, json!({})), "BLOCK", "{work}");
    }
}

#[test]
fn the_policy_of_the_manual() {
    let decide = |work, change| decision(documented_policy(), work, change);
    assert_eq!(decide("touch .env.example", declaring("app")), "ALLOW");
    assert_eq!(decide("touch infra/KEY.PEM", declaring("auth")), "BLOCK");
    assert_eq!(decide("touch login", declaring("auth")), "REQUIRE APPROVAL");
    assert_eq!(decide("touch login", json!({})), "REQUIRE APPROVAL");
}

#[test]
fn the_default_decides_for_files_that_no_rule_names() {
    let policy =
        "default = 'block'\n[[rule]]\ndecision = 'allow'\npaths = ['*.md']\nsurfaces = ['app']";
    assert_eq!(decision(policy, "touch a.md", json!({})), "ALLOW");
    assert_eq!(decision(policy, "touch a.md b.sh", declaring("app")), "BLOCK");
}

#[test]
fn a_change_cannot_loosen_its_own_policy() {
    let fixture = Fixture::new();
    fixture.write("shop/policy.toml", BLOCK_INFRA);
    fixture.sh("cd shop; git add .; git commit -qm Policy");
    fixture.work(
        "echo \"default = 'allow'\" | tee policy.toml > \"$HOME/shop/policy.toml\"; touch infra/x",
    );
    let run = fixture.run_item(json!({"policy": "policy.toml"}), &[]).exits(1);
    assert_eq!(run.value("verdict")["decision"], "BLOCK");
}

#[test]
fn the_lists_of_a_receipt_stop_at_twenty() {
    for (count, shown, more) in [(0, 0, 0), (20, 20, 0), (21, 20, 2)] {
        let fixture = Fixture::new();
        fixture.work(&format!("for n in $(seq 21); do [ $n -gt {count} ] || touch file$n; done"));
        let risks = vec![json!({"surface": "data", "note": "A note"}); count];
        fixture.value(json!({"receipt": {"intent": "", "risks": risks}}));
        let receipt = fixture.run_item(json!({}), &[]).exits(0).text("receipt");

        assert_has(&receipt, &format!("- Files changed: {count}\n"));
        let times = |part| receipt.matches(part).count();
        assert_eq!(
            (times("\n  - `file"), times("\n  - data: A note")),
            (shown, shown),
            "{receipt}"
        );
        assert_eq!((times("\n  - +1 more\n"), times("more")), (more, more), "{receipt}");
        assert_eq!((times("Agent intent"), times("Risk surfaces: data\n")), (0, count.min(1)));
    }
}

#[test]
fn a_strict_rule_may_be_written_from_the_folder_that_the_run_is_in() {
    let decision = |rules: &str| {
        let fixture = Fixture::new();
        fixture.work("echo 2 > \"$(git rev-parse --show-toplevel)/infra/main.tf\"");
        fixture.write("policy.toml", rules);
        let item = json!({"repo": "infra", "policy": fixture.path("policy.toml")});
        fixture.run_item(item, &[]).value("verdict")["decision"].take()
    };
    let block = decision("[[rule]]\ndecision = 'block'\npaths = ['/infra/main.tf']");
    assert_eq!(block, "BLOCK");
    assert_eq!(decision("[[rule]]\ndecision = 'block'\npaths = ['/main.tf']"), block);
    assert_eq!(
        decision("default = 'block'\n[[rule]]\ndecision = 'allow'\npaths = ['/main.tf']"),
        block
    );
}
