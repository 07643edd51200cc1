//! What the builder takes from an adaptor's package. The packages here are stand-ins, laid out as the real ones are.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use preflow::testing::Line;
use preflow_programs::workflow_builder::Inputs;
#[cfg(unix)]
use preflow_test_support::{Ran, Sandbox};

use crate::builder::jobs_go_back;
use crate::golden::{Golden, section};
use crate::scratch::folder;

pub(crate) const PACKAGE: [(&str, &str); 5] = [
    ("package.json", r#"{ "version": "7.2.0", "types": "./types/index.d.ts" }"#),
    (
        "configuration-schema.json",
        r#"{ "properties": { "baseUrl": { "description": "Where the API is" }, "username": {} } }"#,
    ),
    (
        "types/index.d.ts",
        "export * from './Adaptor.js';\nexport * as files from './files';\nexport * as dates from 'other';",
    ),
    ("types/files/index.d.ts", "export const upload: (path: string) => Operation;"),
    (
        "types/Adaptor.d.ts",
        "/**
 * @typedef {Object} Options
 * @property {object} query - Goes into the URL.
 */
/** For the runtime. */
export function execute(): Operation;
/**
 * Fetches something.
 * @public
 * @example <caption>A list</caption>
 * get('/things');
 */
export function get(path: string, options?: Options): Operation;
export function post(path: string, data: object): Operation;
declare function _put(): Operation;
export { _put as put };
export type Options = any;
export { each, fn } from '@openfn/language-common';",
    ),
];

/// A folder in which only the HTTP adaptor is installed.
pub(crate) fn stand_ins() -> &'static str {
    static FOLDER: LazyLock<String> = LazyLock::new(|| {
        let folder = format!("{}/stand-in-adaptors", env!("CARGO_TARGET_TMPDIR"));
        for (name, text) in PACKAGE {
            let file =
                Path::new(&folder).join("node_modules/@openfn/language-http_7.2.0").join(name);
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, text).unwrap();
        }
        folder
    });
    &FOLDER
}

#[tokio::test]
async fn a_jobs_author_is_shown_the_operations() {
    let golden = Golden::named("sync-vague");
    let script = golden.script();
    golden.build(script.clone()).await.unwrap();
    let shown =
        section(&script.requests_for("write-job")[0].contract, "## The adaptor, at version 7.2.0")
            .join("\n");
    let expected = "\
It exports only these: `dates.*`, `each`, `execute`, `files.upload`, `fn`, `get`, `post`, `put`.
~~~~~~ts
// Fetches something.
get(path: string, options?: Options)
// For example: get('/things');
// Options:
//   {object} query - Goes into the URL.
~~~~~~";
    assert!(shown.starts_with(expected), "{shown}");
}

#[tokio::test]
async fn a_job_that_calls_what_the_adaptor_lacks_goes_back() {
    let edits = [
        ("create('x', {});", "@openfn/language-http@7.2.0 has no `create`"),
        ("upload('x');", "did you mean `files.upload`?"),
        ("files.download('x');", "has no `files.download`"),
        (
            "post('/x', state => tidy(state.customers));",
            "has no `tidy`, and the job does not declare one",
        ),
    ];
    jobs_go_back("sync-vague", &edits.map(|(code, fault)| (1, "", code, fault))).await;

    let allowed =
        "files.upload(state => dates.format(state.customers)); collections.set('a', 'b', 1);";
    let golden = Golden::named("sync-vague");
    let golden = golden.edited(1, &golden.jobs[1], allowed);
    golden.build(golden.script()).await.unwrap();
}

#[tokio::test]
async fn a_namespace_of_the_common_package_has_the_members_of_the_version_depended_on() {
    let manifest =
        r#"{ "version": "1.0.0", "dependencies": { "@openfn/language-common": "3.1.0" } }"#;
    let dir = folder(&[]);
    for (name, text) in [
        ("http/package.json", manifest),
        (
            "http/types/index.d.ts",
            "export { dateFns, each, fn, get, post } from '@openfn/language-common';",
        ),
        ("common/package.json", r#"{ "version": "3.1.0" }"#),
        ("common/types/index.d.ts", "export * as dateFns from './dates';"),
        ("common/types/dates.d.ts", "export { format } from 'date-fns';"),
    ] {
        dir.write(format!("node_modules/@openfn/language-{name}"), text);
    }
    let golden = Golden::named("sync-vague");
    let inputs = Inputs { adaptors: Some(dir.dir().display().to_string()), ..golden.inputs() };
    let calling = |name| format!("post('/x', state => dateFns.{name}(state.customers));");
    let script = golden.edited(1, &golden.jobs[1], &calling("subDays")).script();
    let script = script.on("write-job#2[0]", Line::value(calling("format")));
    golden.build_from(inputs, script.clone()).await.unwrap();
    assert!(script.requests_for("write-job#2[0]")[0].contract.contains("has no `dateFns.subDays`"));
}

#[tokio::test]
async fn another_version_is_not_taken_for_the_one_that_is_named() {
    let mut golden = Golden::named("sync-vague").edited(1, "post(", "create(");
    golden.design.steps[1].adaptor = "@openfn/language-http@7.20".into();
    golden.build(golden.script()).await.unwrap();
    golden.design.steps[1].adaptor = "@openfn/language-http@7.2".into();
    let stubborn = golden.script().on("write-job", Line::value(&golden.jobs[1]));
    assert!(golden.build(stubborn).await.unwrap_err().contains("has no `create`"));
}

/// A folder whose `npm` is this shell script.
#[cfg(unix)]
fn with_npm(script: &str) -> Sandbox {
    let mut dir = folder(&[("bin/npm", &format!("#!/bin/sh\n{script}\n"))]);
    dir.sh("chmod +x bin/npm");
    dir.set_env(
        "PATH",
        format!("{}:{}", dir.path("bin").display(), std::env::var("PATH").unwrap()),
    );
    dir
}

#[cfg(unix)]
fn build_the_example(dir: &Sandbox) -> Ran {
    let example = concat!(env!("CARGO_MANIFEST_DIR"), "/programs/workflow_builder/example");
    let (request, agent) =
        (format!("request=@{example}/request.txt"), format!("replay:{example}/replies.toml"));
    dir.run(&["run", "workflow-builder", "--input", &request, "--agent", &agent]).exits(0)
}

#[cfg(unix)]
#[test]
fn npm_fetches_what_is_not_installed() {
    let mut dir = with_npm(r#"echo "$@" >> "$PACKED/asked"; tar czf x.tgz -C "$PACKED" package"#);
    PACKAGE.iter().for_each(|(name, text)| _ = dir.write(format!("package/{name}"), text));
    dir.set_env("PACKED", dir.dir());
    let ran = build_the_example(&dir);
    assert!(
        ran.stdout.ends_with("checked against `@openfn/language-http@7.2.0`.\n")
            && dir.read("mapping.md").contains("Where the API is"),
        "{ran:?}"
    );
    let asked = dir.read("asked");
    assert!(
        asked.starts_with("pack @openfn/language-http@latest --ignore-scripts")
            && asked.lines().count() == 1,
        "{asked}"
    );
}

#[cfg(unix)]
#[test]
fn a_package_that_cannot_be_had_is_named_and_the_build_goes_on() {
    for (npm, cause) in [
        ("echo 'npm error code E404' >&2; exit 1", "`npm pack` failed: npm error code E404"),
        ("echo text > x.tgz", "cannot read what `npm pack` wrote"),
        ("true", "`npm pack` wrote nothing"),
    ] {
        let ran = build_the_example(&with_npm(npm)).says(cause);
        assert!(
            ran.stdout.contains("No package was read for `@openfn/language-http@latest`"),
            "{ran:?}"
        );
    }
}
