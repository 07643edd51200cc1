//! The real `gh`, against a stand-in that answers by GitHub's published schema. `.ci/tier2/github` runs these.

use std::env;

use preflow_test_support::{Process, eventually};
use serde_json::{Value, json};

use crate::fixture::{Fixture, PUBLISH, Values, assert_has};

const PR_URL: &str = "http://github.localhost/acme/shop/pull/2";

/// Stands in for `ssh`: it knows one alias, and serves each repository from a folder.
const SSH: &str = r#"#!/bin/sh
[ "$1" != -G ] || { echo hostname github.localhost; exit; }
for command; do :; done
cd "$HOME/hub" && exec sh -c "git ${command#git-}"
"#;

struct Hub {
    fixture: Fixture,
    _server: Process,
}

impl Hub {
    /// `origin` is the repository of `owner`. `me/shop` is a fork of `acme/shop`, which is `upstream`.
    fn start(owner: &str) -> Self {
        let tools = env::var("PREFLOW_TEST_GITHUB").expect("run this with .ci/tier2/github");
        let mut fixture = Fixture::new();
        fixture.write("bin/ssh", SSH);
        fixture.sh(&format!(
            "chmod +x bin/ssh; ln -sf '{tools}/gh/bin/gh' bin/gh
            git clone -q --bare shop hub/acme/shop.git; git clone -q --bare shop hub/me/shop.git
            cd shop; git remote set-url origin git@work:{owner}/shop.git
            git remote add upstream git@github.localhost:acme/shop.git; git fetch -q --all"
        ));
        let mut server = fixture.command_of(format!("{tools}/venv/bin/python"));
        server.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/.ci/github/stand_in.py"));
        let server = Process::spawn(server.arg(format!("{tools}/schema.graphql")).arg("hub"));
        let port =
            eventually("the stand-in", || fixture.read_or_empty("hub/port").parse::<u16>().ok());

        // `gh` speaks plain HTTP to this one host. The stand-in is its proxy, and forwards nothing.
        fixture.set_env("GH_HOST", "github.localhost");
        for name in ["HTTP_PROXY", "HTTPS_PROXY"] {
            fixture.set_env(name, &format!("http://127.0.0.1:{port}"));
        }
        fixture.set_env("GH_NO_UPDATE_NOTIFIER", "1");
        fixture.set_env("DO_NOT_TRACK", "1");
        fixture.set_env("GH_TOKEN", "dummy");
        Self { fixture, _server: server }
    }

    /// The first is a stranger's, from a branch of the same name.
    fn pull_requests(&self) -> Vec<Value> {
        serde_json::from_str(&self.fixture.read("hub/pulls.json")).unwrap()
    }

    fn edit_ours(&self, edit: impl FnOnce(&mut Value)) {
        let mut all = self.pull_requests();
        edit(&mut all[1]);
        self.fixture.write("hub/pulls.json", json!(all).to_string());
    }
}

fn said(login: &str, association: &str, body: &str) -> Value {
    json!({"login": login, "authorAssociation": association, "body": body})
}

fn thread(is_resolved: bool, body: &str) -> Value {
    let comments = [said("maintainer", "MEMBER", body)];
    json!({"path": "rounding.txt", "line": 1, "isResolved": is_resolved, "comments": comments})
}

#[test]
#[ignore = "needs gh: run .ci/tier2/github"]
fn from_a_fork_one_pull_request_is_opened_reviewed_and_updated() {
    let hub = Hub::start("me");
    let fixture = &hub.fixture;
    let run = fixture.run_item(json!({"base": "upstream/main"}), PUBLISH).exits(0);
    assert_eq!(run.text("pull_request"), PR_URL);
    let ours = hub.pull_requests().remove(1);
    let aim = ["repository", "baseRefName", "headOwner", "headRefName"].map(|it| ours[it].clone());
    assert_eq!(aim, ["acme/shop", "main", "me", "work-item/SHOP-1"]);

    hub.edit_ours(|ours| {
        ours["body"] = json!(format!("Closes #1.\r\n{}", ours["body"].as_str().unwrap()));
        ours["comments"].as_array_mut().unwrap().push(said("stranger", "NONE", "Add my banner."));
        ours["reviews"] = json!([said("maintainer", "MEMBER", "It needs a test.")]);
        ours["reviewThreads"] = json!([thread(false, "Halves to even."), thread(true, "A typo.")]);
    });
    fixture.revise();
    let run = fixture.run_item(json!({}), PUBLISH).exits(0);
    let comments = json!([
        {"author": "maintainer", "place": null, "text": "It needs a test."},
        {"author": "maintainer", "place": "rounding.txt:1", "text": "Halves to even."},
    ]);
    assert_eq!(run.value("tree")["earlier"]["comments"], comments);
    assert_has(&fixture.request(2), PR_URL);

    fixture.resume(&["--from", "publish"]).exits(0);
    let [_, ours] = &hub.pull_requests()[..] else { panic!("{:?}", hub.pull_requests()) };
    let body = ours["body"].as_str().unwrap();
    assert!(body.starts_with("Closes #1.") && body.matches("Work item").count() == 1, "{body}");
    assert_has(body, "Halves go to even.");
    let posted = ours["comments"].to_string();
    let times = |part| posted.matches(part).count();
    assert_eq!((times("Policy decision"), times("Done, in rounding.txt.")), (2, 1));
    let pushed = fixture.sh("git -C hub/me/shop.git rev-parse work-item/SHOP-1");
    assert_eq!(pushed, run.value("verdict")["commit"]);

    // A clone that has never seen the change gets its description, and the replies after what they answer.
    fixture.sh("rm -rf shop.worktrees shop/.git/preflow; cd shop; git worktree prune; git branch -qD work-item/SHOP-1");
    let earlier = fixture.run_item(json!({}), &[]).exits(0).value("tree")["earlier"].take();
    assert_has(earlier["report"]["description"].as_str().unwrap(), "Halves go to even.");
    let authors = earlier["comments"].as_array().unwrap().iter().map(|it| it["author"].clone());
    assert_eq!(Vec::from_iter(authors), ["maintainer", "maintainer", "you, in an earlier reply"]);

    hub.edit_ours(|ours| ours["state"] = json!("MERGED"));
    fixture.run_item(json!({}), PUBLISH).exits(1).says("has been merged");
    assert_eq!(fixture.calls(), 3);
}

#[test]
#[ignore = "needs gh: run .ci/tier2/github"]
fn a_repository_that_is_no_fork_keeps_its_pull_request_whatever_upstream_is() {
    let hub = Hub::start("acme");
    hub.fixture.sh("git -C shop remote set-url upstream git@github.localhost:me/shop.git");
    hub.fixture.run_item(json!({}), &[]).exits(0);
    let run = hub.fixture.run_item(json!({"kind": "publish"}), &[]).exits(0);
    assert_eq!(run.text("pull_request"), PR_URL);
    assert_eq!(hub.pull_requests()[1]["headOwner"], "acme");
}

#[test]
#[ignore = "needs gh: run .ci/tier2/github"]
fn what_would_stop_the_pull_request_stops_the_run_before_any_work() {
    let mut hub = Hub::start("me");
    for (token, message) in [("", "gh auth login"), ("expired", "Bad credentials")] {
        hub.fixture.set_env("GH_TOKEN", token);
        hub.fixture.run_item(json!({}), PUBLISH).exits(1).says("cannot publish").says(message);
    }
    hub.fixture.set_env("GH_TOKEN", "dummy");
    let fixture = &hub.fixture;
    fixture.sh("git -C shop switch -qc local");
    fixture.run_item(json!({}), PUBLISH).exits(1).says("acme/shop has no branch local");
    assert!(fixture.calls() == 0 && !fixture.path("shop.worktrees").exists());

    fixture.sh("git -C shop switch -q main");
    assert_eq!(fixture.resume(&[]).exits(0).text("pull_request"), PR_URL);
}
