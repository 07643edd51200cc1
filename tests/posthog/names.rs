//! The names in the prompts' facts, against each package that can be installed. `.ci/tier2/posthog` unpacks them.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::PathBuf;

use preflow_programs::detect::Framework::{self, *};
use serde_json::Value;

use crate::prompts::{files_under, requests};

/// Placeholders, and the names of frameworks and of older releases, which no package need have.
const OF_OTHERS: &str = "APP DIR NAME needs_input phs_ phx_ BadRequest ClientRouter HTTPException LoggingHandler \
    NEXT_RUNTIME NgZone PermissionDenied SuspiciousOperation defaultOnCatch errorElement handleError \
    isRouteErrorResponse onRequestError on_commit runOutsideAngular sourceMap";

pub(crate) fn installed() -> PathBuf {
    std::env::var_os("PREFLOW_TEST_POSTHOG").expect("run .ci/tier2/posthog").into()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// Every word in the packages' source.
fn vocabulary(packages: &[&str]) -> HashSet<String> {
    let mut known = HashSet::new();
    for file in packages.iter().flat_map(|package| files_under(&installed().join(package))) {
        let name = file.file_name().unwrap().to_string_lossy();
        if [".ts", ".mts", ".mjs", ".py", ".rs", "array.js"].iter().any(|end| name.ends_with(end)) {
            let text = fs::read_to_string(&file).unwrap();
            known.extend(HashSet::<_>::from_iter(words(&text)).into_iter().map(str::to_owned));
        }
    }
    known
}

/// The words of each code span in the sections about the SDK, if they are spelled as only code is.
async fn names(framework: Framework) -> BTreeSet<String> {
    let is_code = |word: &&str| word.contains('_') || word[1..].contains(char::is_uppercase);
    let mut names = BTreeSet::new();
    // The facts of `metrics` go by the exporter, and `real_sdks` runs them.
    for request in requests(framework).await.iter().filter(|it| it.program != "metrics") {
        let sections = request.contract.split("\n## ");
        for section in sections.filter(|it| it.starts_with("The SDK") || it.starts_with("Whose")) {
            let spans = section.split('`').skip(1).step_by(2);
            names.extend(spans.flat_map(words).filter(is_code).map(str::to_owned));
        }
        if request.task.name() == "configure" {
            let spans = request.contract.split('`').skip(1).step_by(2);
            let is_option = |word: &&str| is_code(word) && !word.starts_with("POSTHOG_CLI_");
            names.extend(spans.flat_map(words).filter(is_option).map(str::to_owned));
        }
    }
    names
}

#[tokio::test]
#[ignore = "needs the SDKs; run .ci/tier2/posthog"]
async fn each_name_is_in_its_package() {
    const BROWSER: &str = "node_modules/posthog-js/dist";
    let plugins =
        vocabulary(&["packed/rollup-plugin", "packed/webpack-plugin", "packed/plugin-utils"]);
    let browser = vocabulary(&[BROWSER, "node_modules/@posthog/types/dist"]);
    let node = vocabulary(&["node_modules/posthog-node/dist", "packed/core/src", "packed/ai"]);
    let python = vocabulary(&["site-packages/posthog", "site-packages/opentelemetry"]);
    let [react, next, nuxt] =
        ["react", "nextjs-config", "nuxt"].map(|it| vocabulary(&[&format!("packed/{it}")]));
    let native = vocabulary(&["packed/posthog-react-native", "packed/core/src"]);
    let rust = vocabulary(&["posthog-rs/src"]);

    let mut unknown = BTreeSet::new();
    for (frameworks, packages) in [
        (&[Web, Vue, Angular][..], &[&browser][..]),
        (&[React, TanstackRouter], &[&browser, &react]),
        (&[Node, Sveltekit, Astro], &[&browser, &node]),
        (&[Nextjs, ReactRouter, TanstackStart], &[&browser, &node, &react, &next]),
        (&[Nuxt], &[&browser, &node, &nuxt]),
        (&[ReactNative], &[&native]),
        (&[Django, Flask, Fastapi, Python], &[&python]),
        (&[Rust], &[&rust]),
    ] {
        for &framework in frameworks {
            let mut names = names(framework).await;
            assert!(names.len() > 20, "{framework:?}: {names:?}");
            // Any app with pages records them with posthog-js, and any may upload with a plugin.
            let packages = packages.iter().copied().chain([&browser, &plugins]);
            names.retain(|name| !packages.clone().any(|package| package.contains(name)));
            unknown.extend(names);
        }
    }
    unknown.retain(|name| words(OF_OTHERS).all(|other| other != name));
    assert_eq!(unknown, BTreeSet::new());
}

#[test]
#[ignore = "needs the SDKs; run .ci/tier2/posthog"]
fn the_facts_about_the_packages_themselves_hold() {
    let read = |file: &str| fs::read_to_string(installed().join(file)).unwrap();
    let ai: Value = serde_json::from_str(&read("packed/ai/package.json")).unwrap();
    assert_eq!(ai["peerDependencies"]["posthog-node"], "^5.0.0");
    assert!(
        read("packed/react/dist/esm/index.js").contains("setDefaultPostHogInstance(posthogJs)")
    );

    let manifest: toml::Table = read("posthog-rs/Cargo.toml").parse().unwrap();
    let features = manifest["dependencies"]["reqwest"]["features"].as_array().unwrap();
    assert!(features.contains(&"rustls".into()), "TLS is now a feature of posthog-rs");
}
