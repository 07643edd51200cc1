//! What is refused before any agent is called.

use serde_json::json;

use crate::fixture::Fixture;

#[test]
fn a_repository_that_cannot_take_the_change() {
    let cases = [
        ("rm -rf shop/.git", json!({}), "is not in a git repository"),
        ("rm -rf shop/.git; git init -q shop", json!({}), "has no commit yet"),
        (
            "git -C shop branch work-item/SHOP-1",
            json!({}),
            "the branch work-item/SHOP-1 already exists",
        ),
        ("mkdir -p shop.worktrees/SHOP-1", json!({}), "is in the way"),
        ("git -C shop remote remove origin", json!({}), "no remote called `origin`"),
        ("rm -rf origin.git", json!({}), "cannot publish"),
        ("", json!({"kind": "publish"}), "there is no branch work-item/SHOP-1 to publish"),
        ("", json!({"comments": "Fix it."}), "there is no branch work-item/SHOP-1 for"),
        ("", json!({"kind": "publish", "comments": "Fix it."}), "no agent would read"),
        ("git -C shop switch -qc work-item/SHOP-1", json!({}), "is checked out in"),
        ("", json!({"key": " "}), "`key` is blank"),
        ("", json!({"repo": "../shpo"}), "`repo` is not a folder"),
        ("", json!({"base": "--all"}), "`base` is no branch or commit"),
        ("", json!({"policy": "absent.toml"}), "cannot read the policy"),
    ];
    for (damage, inputs, message) in cases {
        let fixture = Fixture::new();
        fixture.sh(damage);
        fixture.run_item(inputs, &["--flag", "publish=true"]).exits(1).says(message);
        assert_eq!(fixture.calls(), 0, "{message}");
    }
}

#[test]
fn an_unfinished_runs_branch_is_taken_over_only_with_comments() {
    let fixture = Fixture::new();
    let first = fixture.run_item(json!({"gate": "false"}), &[]).exits(1).json();
    let advice = format!("`preflow resume {}`", first["run"].as_str().unwrap());
    for kind in ["implement", "publish"] {
        fixture.run_item(json!({"kind": kind}), &[]).exits(1).says("already exists").says(&advice);
    }
    assert_eq!(fixture.calls(), 3);
    fixture.revise();
    fixture.run_item(json!({"comments": "Leave the gate."}), &[]).exits(0);
    assert_eq!(fixture.read("shop.worktrees/SHOP-1/rounding.txt"), "cents\neven\n");
}

#[test]
fn a_broken_policy_never_allows() {
    let rule = |rest| format!("[[rule]]\ndecision = 'block'\n{rest}");
    let cases = [
        (String::new(), "no `[[rule]]` and no `default`"),
        ("[[rule]\n".to_owned(), "line 1"),
        ("[[rules]]\n".to_owned(), "unknown field `rules`"),
        ("default = 'deny'".to_owned(), "unknown decision"),
        (rule("path = ['a']"), "unknown field `path`"),
        (rule("surfaces = ['security']"), "unknown variant `security`"),
        (rule("paths = ['!a']"), "rule 1: it can match nothing"),
        ("[[rule]]\ndecision = 'allow'\nsurfaces = ['app']".to_owned(), "so it needs `paths`"),
        (rule("paths = ['./infra']"), "can match no path"),
        (rule("paths = ['infra\\prod']"), "can match no path"),
        (rule("paths = ['[a']"), "unclosed character class"),
    ];
    let fixture = Fixture::new();
    for (policy, message) in cases {
        fixture.run_under(&policy, &[]).exits(1).says("policy.toml is broken").says(message);
    }
    assert!(fixture.calls() == 0 && !fixture.path("shop.worktrees").exists());
}

#[test]
fn a_policy_saved_on_windows_still_blocks() {
    let fixture = Fixture::new();
    let utf16 = "\u{feff}default = 'block'\r\n".encode_utf16().flat_map(u16::to_le_bytes);
    fixture.write("shop/policy.toml", utf16.collect::<Vec<u8>>());
    fixture
        .run_item(json!({"policy": "policy.toml"}), &[])
        .exits(1)
        .says("the policy blocks this change");
}

#[test]
fn worktrees_inside_the_checkout_must_be_ignored() {
    let fixture = Fixture::new();
    fixture.run_item(json!({"worktrees": "trees"}), &[]).exits(1).says("is inside the checkout");
    fixture.write("shop/.git/info/exclude", "trees/");
    fixture.run_item(json!({"worktrees": "trees"}), &[]).exits(0);
    assert_eq!(fixture.sh("git -C shop status --short"), "");
}
