//! `project-brief`, through the real command.
#![cfg(unix)]

use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

/// A small web shop, in the folder `shop` of a scratch home.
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

struct Home(TempDir);

impl Home {
    fn with(script: &str) -> Self {
        let home = Self(tempfile::tempdir().unwrap());
        std::fs::create_dir(home.0.path().join("shop")).unwrap();
        home.sh("git config --global user.name Test; git config --global user.email t@example.com");
        home.sh(script);
        home
    }

    #[track_caller]
    fn output(&self, program: &str, args: &[&str]) -> String {
        let mut command = Command::new(program);
        command.args(args).current_dir(self.0.path().join("shop")).env_clear();
        command.env("PATH", std::env::var("PATH").unwrap()).env("HOME", self.0.path());
        let output = command.env("PREFLOW_HOME", self.0.path().join("preflow")).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    fn sh(&self, script: &str) -> String {
        self.output("sh", &["-ec", script])
    }

    #[track_caller]
    fn brief(&self, options: &[&str]) -> String {
        self.output(env!("CARGO_BIN_EXE_preflow"), &[&["run", "project-brief"], options].concat())
    }

    #[track_caller]
    fn values(&self, options: &[&str]) -> Value {
        let printed = self.brief(&[options, &["--json"]].concat());
        serde_json::from_str::<Value>(&printed).unwrap()["values"].take()
    }
}

#[test]
fn the_brief_of_an_app_in_a_repository() {
    let home = Home::with(&format!("{SHOP}{HISTORY}"));
    let state = "find . -type f -exec cksum {} + | sort";
    let before = home.sh(state);
    insta::assert_snapshot!(home.brief(&[]));
    assert_eq!(home.sh(state), before);
}

#[test]
fn the_brief_of_an_empty_folder() {
    insta::assert_snapshot!(Home::with("").brief(&[]));
}

#[test]
fn outside_a_repository_gitignore_still_holds_and_there_is_no_history() {
    let values = Home::with(SHOP).values(&[]);
    let languages = json!([
        {"name": "TypeScript", "files": 3, "lines": 9},
        {"name": "Shell", "files": 1, "lines": 1},
    ]);
    assert_eq!(values["size"]["languages"], languages);
    assert!(!values["brief"].as_str().unwrap().contains("Git activity"));
}

#[test]
fn a_folder_inside_a_repository_has_only_its_own_history() {
    let home = Home::with(&format!("{SHOP}{HISTORY}"));
    assert_eq!(home.values(&["--dir", "tests"])["activity"]["commits"], 1);
    let busiest = home.values(&["--dir", "src"])["activity"]["busiest_files"].take();
    assert_eq!(busiest, json!([{"name": "lib/cart.ts", "commits": 2}]));
}

#[test]
fn a_repository_with_no_commit_or_a_broken_one_still_gets_a_brief() {
    assert!(Home::with("git init -qb main").brief(&[]).contains("No commit on `main`"));
    let brief = Home::with("mkdir .git; echo '{' > package.json; ln -s . loop").brief(&[]);
    assert!(
        brief.contains("- Could not be read: `package.json`") && !brief.contains("Git activity")
    );
}

#[test]
fn a_broken_manifest_gives_a_warning_that_names_it() {
    let home = Home::with("mkdir api; printf '[project' > api/pyproject.toml");
    let script = r#""$0" run project-brief 2>&1 > /dev/null"#;
    let said = home.output("sh", &["-c", script, env!("CARGO_BIN_EXE_preflow")]);
    assert!(said.contains("cannot read api/pyproject.toml: "), "{said}");
}

#[test]
fn no_program_in_the_repositorys_config_is_run() {
    let home = Home::with(&format!("{SHOP}{HISTORY}"));
    home.sh(r#"
        printf '#!/bin/sh\ntouch "$HOME/ran"\n' > ../trap; chmod +x ../trap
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
    assert_eq!(home.values(&[])["activity"]["commits"], 2);
    assert!(!home.0.path().join("ran").exists());

    home.sh("git log -1 > /dev/null 2>&1 || true");
    assert!(home.0.path().join("ran").exists(), "the trap does not work");
}

#[test]
fn an_agent_adds_an_overview() {
    let home = Home::with(SHOP);
    home.sh(r#"echo '{"status": "done", "summary": "Read.", "value": "Start at the cart."}' > ../reply"#);
    let brief = home.brief(&["--flag", "overview=true", "--agent", "cmd:cat ../reply"]);
    assert!(brief.contains("\n\n## Overview\n\nStart at the cart.\n\n## Size\n"), "{brief}");
}
