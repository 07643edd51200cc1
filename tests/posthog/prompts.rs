//! What the prompts say, for each framework.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use preflow::agent::Request;
use preflow_programs::detect::Framework;
use preflow_programs::{
    error_tracking, feature_flags, metrics, posthog_integration, replay_vision,
};

/// Each framework, with a word that only its own prompts use. Some have only their family's facts.
const FRAMEWORKS: [(Framework, &str); 31] = [
    (Framework::Nextjs, "Next.js"),
    (Framework::Nuxt, "Nuxt"),
    (Framework::Sveltekit, "hooks.client"),
    (Framework::Astro, "ClientRouter"),
    (Framework::Angular, "Angular"),
    (Framework::Vue, "app.config.errorHandler"),
    (Framework::React, ""),
    (Framework::ReactRouter, "isRouteErrorResponse"),
    (Framework::TanstackRouter, ""),
    (Framework::TanstackStart, "Server functions"),
    (Framework::ReactNative, "posthog-react-native"),
    (Framework::Node, "In Express"),
    (Framework::Web, ""),
    (Framework::Django, "Django"),
    (Framework::Flask, "Flask"),
    (Framework::Fastapi, "PosthogASGIMiddleware"),
    (Framework::Python, ""),
    (Framework::Rails, "Rails"),
    (Framework::Ruby, "Rack middleware"),
    (Framework::Laravel, "Laravel"),
    (Framework::Wordpress, "WordPress"),
    (Framework::Php, ""),
    (Framework::Android, "PostHogAndroid"),
    (Framework::Swift, "PostHogSDK"),
    (Framework::Flutter, "posthog_flutter"),
    (Framework::Java, "posthog-server"),
    (Framework::Dotnet, "AspNetCore"),
    (Framework::Elixir, "in_app_otp_apps"),
    (Framework::Go, "posthog-go"),
    (Framework::Rust, "posthog-rs"),
    (Framework::Unknown, "No single framework"),
];

/// The request of every task of the five programs.
pub(crate) async fn requests(framework: Framework) -> Vec<Request> {
    macro_rules! dry_run {
        ($program:ident $(, $also:ident)?) => {{
            let traits = $program::Traits { framework, $($also: true,)? ..Default::default() };
            $program::PROGRAM.run(Default::default()).traits(traits).dry_run().await.unwrap()
        }};
    }
    let runs = [
        dry_run!(posthog_integration, has_data_sources),
        dry_run!(error_tracking, uploads_symbols),
        dry_run!(feature_flags),
        dry_run!(metrics),
        dry_run!(replay_vision),
    ];
    runs.into_iter().flat_map(|run| run.tasks).filter_map(|task| task.request).collect()
}

pub(crate) fn name(request: &Request) -> String {
    format!("{}/{}", request.program, request.task.name())
}

#[tokio::test]
async fn a_project_is_told_of_its_own_framework_and_no_other() {
    for (framework, _) in FRAMEWORKS {
        let texts: Vec<_> = requests(framework).await.iter().map(Request::text).collect();
        for (owner, word) in FRAMEWORKS.into_iter().filter(|(_, word)| !word.is_empty()) {
            let told = texts.iter().find(|text| text.contains(word));
            assert_eq!(told.is_some(), owner == framework, "{framework:?}, {word:?}: {told:?}");
        }
    }
}

#[tokio::test]
async fn no_framework_is_left_without_facts_about_its_sdk() {
    for (framework, _) in FRAMEWORKS {
        for request in requests(framework).await {
            let Some((_, rest)) = request.contract.split_once("## The SDK\n") else { continue };
            let section = rest.split("\n## ").next().unwrap();
            assert!(section.contains("\n- "), "{framework:?}, {}:\n{section}", name(&request));
        }
    }
}

#[tokio::test]
async fn each_of_the_41_prompts_says_what_must_never_happen_and_when_it_is_done() {
    let requests = requests(Framework::Django).await;
    assert_eq!(requests.len(), 41);
    for request in &requests {
        for heading in ["\n## Never\n", "\n## Done when\n"] {
            assert!(request.contract.contains(heading), "{} lacks {heading}", name(request));
        }
    }
}

#[tokio::test]
async fn each_task_that_edits_source_has_the_standing_rules() {
    let edits_source =
        |request: &Request| request.edits && !["install", "wire-ci"].contains(&request.task.name());
    for request in requests(Framework::Nextjs).await.into_iter().filter(edits_source) {
        for rule in [
            "Never put a secret",
            "Never send personal data",
            "Never make an edit that this task does not need",
            "Never create a second client",
        ] {
            assert_eq!(request.contract.matches(rule).count(), 1, "{}: {rule}", name(&request));
        }
    }
}

#[tokio::test]
async fn few_tasks_have_a_shell_or_reach_posthog() {
    let requests = requests(Framework::Node).await;
    let with = |tool: &str| {
        let has = |request: &&Request| {
            request.frontmatter.tools().allowed().expect("a list of tools").contains(&tool.into())
        };
        let mut tasks: Vec<_> = requests.iter().filter(has).map(|it| it.task.name()).collect();
        tasks.sort_unstable();
        tasks.dedup();
        tasks.join(" ")
    };
    assert_eq!(
        with("Bash"),
        "ai-observability capture-exceptions configure enable-replay error-tracking gate-code \
         install instrument-metrics logs review test-setup verify verify-sdk"
    );
    assert_eq!(
        with("mcp__posthog"),
        "create dashboard enable-replay scan-broken-experiences scan-session-summaries \
         scan-user-frustration warehouse"
    );
}

pub(crate) fn files_under(dir: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

#[test]
fn no_paragraph_is_written_twice() {
    let programs = Path::new(env!("CARGO_MANIFEST_DIR")).join("programs");
    let folders = [
        "partials/posthog",
        "posthog_integration/agent",
        "error_tracking/agent",
        "feature_flags/agent",
        "metrics/agent",
        "replay_vision/agent",
    ];
    let mut seen = HashMap::new();
    for file in folders.iter().flat_map(|folder| files_under(&programs.join(folder))) {
        let text = fs::read_to_string(&file).unwrap();
        let body = text.rsplit("---\n").next().unwrap().replace("\n- ", "\n\n");
        for paragraph in body.split("\n\n") {
            let prose = paragraph.lines().filter(|line| !line.starts_with("{{"));
            let words: Vec<_> = prose.flat_map(str::split_whitespace).collect();
            if words.len() >= 12 {
                let first = seen.insert(words.join(" "), file.clone());
                assert_eq!(first, None, "again in {}:\n{paragraph}", file.display());
            }
        }
    }
}
