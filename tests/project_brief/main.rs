//! `project-brief`, through the real command.
#![cfg(unix)]

use preflow_test_support::{Ran, Sandbox};
use serde_json::{Value, json};

/// A small web shop.
const SHOP: &str = r#"
mkdir -p src/pages src/lib tests dist node_modules/next .github/workflows
printf '# Shop\n\n[![ci](b.svg)](ci)\n\nSells **tea** by the gram, through `/api`. It has:\n\n## Setup\n' > README.md
echo '{"scripts": {"test": "vitest"}, "dependencies": {"next": "15", "pg": "8"},
       "devDependencies": {"vitest": "3"}}' > package.json
printf 'one\n\n  \r\ntwo\nthree' > src/pages/home.tsx
seq 4 > src/lib/cart.ts
seq 2 > tests/cart.test.ts
printf '#!/usr/bin/env bash\n' > deploy
printf 'a\0b\n' > src/clip.ts
seq 99 | tee dist/app.js node_modules/next/index.js > pnpm-lock.yaml
touch .github/workflows/ci.yml .prettierrc
echo dist > .gitignore
"#;

const HISTORY: &str = "
export GIT_AUTHOR_DATE=2020-01-02T12:00:00Z GIT_COMMITTER_DATE=2020-01-02T12:00:00Z
git init -qb main; git add src tests; git commit -qm 'Open the shop'
echo 5 >> src/lib/cart.ts; git commit -qam 'Fix <b> | *cart*'
";

/// A project that `script` makes, in the folder `shop` of a sandbox.
struct Project(Sandbox);

impl Project {
    fn with(script: &str) -> Self {
        let project = Self(Sandbox::new(env!("CARGO_BIN_EXE_preflow")));
        project.0.sh("mkdir shop; git config --global user.name Test; \
                      git config --global user.email t@example.com");
        project.sh(script);
        project
    }

    #[track_caller]
    fn sh(&self, script: &str) -> String {
        self.0.sh(&format!("cd shop\n{script}"))
    }

    #[track_caller]
    fn run(&self, options: &[&str]) -> Ran {
        let mut command = self.0.command();
        command.current_dir(self.0.path("shop")).args(["run", "project-brief"]);
        Ran::of(command.args(options)).exits(0)
    }

    #[track_caller]
    fn brief(&self, options: &[&str]) -> String {
        self.run(options).stdout
    }

    #[track_caller]
    fn values(&self, options: &[&str]) -> Value {
        self.run(&[options, &["--json"]].concat()).json()["values"].take()
    }
}

#[test]
fn the_brief_of_an_app_in_a_repository() {
    let project = Project::with(&format!("{SHOP}{HISTORY}"));
    let state = "find . -type f -exec cksum {} + | sort";
    let before = project.sh(state);
    insta::assert_snapshot!(project.brief(&[]));
    assert_eq!(project.sh(state), before);
}

#[test]
fn the_brief_of_an_empty_folder() {
    insta::assert_snapshot!(Project::with("").brief(&[]));
}

#[test]
fn outside_a_repository_gitignore_still_holds_and_there_is_no_history() {
    let values = Project::with(SHOP).values(&[]);
    let languages = json!([
        {"name": "TypeScript", "files": 3, "lines": 9},
        {"name": "Shell", "files": 1, "lines": 1},
    ]);
    assert_eq!(values["size"]["languages"], languages);
    assert!(!values["brief"].as_str().unwrap().contains("Git activity"));
}

#[test]
fn a_folder_inside_a_repository_has_only_its_own_history() {
    let project = Project::with(&format!("{SHOP}{HISTORY}"));
    assert_eq!(project.values(&["--dir", "tests"])["activity"]["commits"], 1);
    let busiest = project.values(&["--dir", "src"])["activity"]["busiest_files"].take();
    assert_eq!(busiest, json!([{"name": "lib/cart.ts", "commits": 2}]));
}

#[test]
fn a_repository_with_no_commit_or_a_broken_one_still_gets_a_brief() {
    assert!(Project::with("git init -qb main").brief(&[]).contains("No commit on `main`"));
    let brief = Project::with("mkdir .git; echo '{' > package.json; ln -s . loop").brief(&[]);
    assert!(
        brief.contains("- Could not be read: `package.json`") && !brief.contains("Git activity")
    );
}

#[test]
fn a_broken_manifest_gives_a_warning_that_names_it() {
    let project = Project::with("mkdir api; printf '[project' > api/pyproject.toml");
    project.run(&[]).says("cannot read api/pyproject.toml: ");
}

#[test]
fn no_program_in_the_repositorys_config_is_run() {
    let project = Project::with(&format!("{SHOP}{HISTORY}"));
    project.sh(r#"
        printf '#!/bin/sh\ntouch "$HOME/ran"\n' > "$HOME/trap"; chmod +x "$HOME/trap"
        git cat-file commit HEAD | awk '{ print } /^committer/ {
            print "gpgsig -----BEGIN PGP SIGNATURE-----\n -----END PGP SIGNATURE-----" }' > ../signed
        git update-ref HEAD "$(git hash-object -t commit -w ../signed)"
        echo '* filter=x diff=x' > .gitattributes; touch src/lib/cart.ts
        for key in core.fsmonitor core.pager gpg.program filter.x.clean diff.x.textconv diff.external \
            remote.origin.uploadpack
        do git config $key "$HOME/trap"; done
        git config log.showSignature true
        git config remote.origin.url "$HOME"; git config remote.origin.promisor true
        rm -f ".git/objects/$(git rev-parse HEAD:src/lib | sed 's|..|&/|')"
    "#);
    assert_eq!(project.values(&[])["activity"]["commits"], 2);
    assert!(!project.0.path("../user/ran").exists());

    project.sh("git log -1 > /dev/null 2>&1 || true");
    assert!(project.0.path("../user/ran").exists(), "the trap does not work");
}

#[test]
fn an_agent_adds_an_overview() {
    let project = Project::with(SHOP);
    project.sh(r#"echo '{"status": "done", "summary": "Read.", "value": "Start at the cart."}' > ../reply"#);
    let brief = project.brief(&["--flag", "overview=true", "--agent", "cmd:cat ../reply"]);
    assert!(brief.contains("\n\n## Overview\n\nStart at the cart.\n\n## Size\n"), "{brief}");
}
