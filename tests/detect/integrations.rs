//! PostHog, data sources, language models and symbols.

use preflow_programs::detect::CallsLlmApi;

use crate::{detect, package};

#[test]
fn posthog_is_found_in_every_ecosystem() {
    let url = "https://github.com/PostHog/posthog-ios.git";
    let manifests = [
        ("package.json", r#"{"dependencies": {"posthog-js": "1"}}"#),
        ("requirements.txt", "PostHog>=3"),
        ("Gemfile", "gem 'posthog-ruby'"),
        ("composer.json", r#"{"require": {"posthog/posthog-php": "3"}}"#),
        ("build.gradle.kts", "implementation(\"com.posthog:posthog-android:3.+\")"),
        ("gradle/libs.versions.toml", "[libraries]\nph = { group = 'com.posthog', name = 'core' }"),
        ("Package.swift", &format!(".package(\n  url: \"{url}\", from: \"3.0.0\")")),
        (
            "A.xcodeproj/project.pbxproj",
            &format!("{{ A /* x */ = {{ repositoryURL = \"{url}\"; }}; }}"),
        ),
        ("project.yml", &format!("packages:\n  Events:\n    url: {url}\ntargets:\n  A: {{}}")),
        ("Podfile", "pod \"PostHog\", \"~> 3.0\""),
        ("pubspec.yaml", "dependencies:\n  posthog_flutter: ^4.0.0"),
        (
            "A.csproj",
            "<Project><ItemGroup><PackageReference Include=\"PostHog\"/></ItemGroup></Project>",
        ),
        ("mix.exs", "[{:posthog, \"~> 2.0\"}]"),
        ("go.mod", "module m\nrequire (\n\tgithub.com/posthog/posthog-go v1.2.0\n)"),
        ("Cargo.toml", "[dependencies]\nevents = { package = 'posthog-rs', version = '0.3' }"),
        ("templates/base.html", "<script>posthog.init('phc_x', {})</script>"),
    ];
    for manifest in manifests {
        assert!(detect(&[manifest]).has_posthog, "{manifest:?}");
    }
}

#[test]
fn a_mention_of_posthog_is_not_posthog() {
    let mentions = [
        ("package.json", r#"{"name": "posthog-demo", "devDependencies": {"@posthog/cli": "1"}}"#),
        ("requirements.txt", "# posthog\nflask"),
        ("Gemfile", "# gem 'posthog-ruby'"),
        ("build.gradle", "// implementation 'com.posthog:posthog:3'"),
        ("go.mod", "module m\nrequire github.com/posthog/posthog-go v1.2.0 // indirect"),
        ("README.md", "Call posthog.init( first."),
        ("src/setup.rs", "const CALL: &str = \"posthog.init(\";"),
        ("node_modules/a/package.json", &package(&["posthog-js"])),
        ("examples/demo/package.json", &package(&["posthog-js"])),
    ];
    for mention in mentions {
        assert!(!detect(&[mention]).has_posthog, "{mention:?}");
    }
}

#[test]
fn data_sources_come_from_dependencies_and_config() {
    let project = detect(&[
        ("package.json", &package(&["stripe", "@prisma/client"])),
        ("prisma/schema.prisma", "datasource db {\n  provider = \"postgresql\"\n}"),
        (".env.example", "# ARCHIVE=mysql://localhost/app"),
        (".env", "CACHE=mongodb://localhost"),
    ]);
    assert!(project.has_data_sources);
    assert_eq!(project.data_sources, ["PostgreSQL", "Stripe"]);
    assert!(!detect(&[("package.json", &package(&["express", "pgp"]))]).has_data_sources);
}

#[test]
fn a_model_is_called_through_an_sdk_or_over_http() {
    let plain = package(&["express", "airtable"]);
    let calls = |file| detect(&[("package.json", &plain), file]).calls_llm_api;
    assert_eq!(calls(("worker/requirements.txt", "langchain_openai")), CallsLlmApi::Yes);
    assert_eq!(calls(("src/ask.js", "fetch('https://api.anthropic.com/v1')")), CallsLlmApi::Yes);
    assert_eq!(calls(("src/ask.js", "fetch('/orders')")), CallsLlmApi::No);
    assert_eq!(calls(("worker/pyproject.toml", "[project")), CallsLlmApi::Unknown);
}

#[test]
fn no_is_said_only_when_all_the_source_was_searched() {
    let names: Vec<String> = (0..1_001).map(|n| format!("src/{n}.py")).collect();
    let mut files: Vec<(&str, &str)> = names.iter().map(|name| (name.as_str(), "")).collect();
    files.push(("requirements.txt", "flask"));
    assert_eq!(detect(&files).calls_llm_api, CallsLlmApi::Unknown);
}

#[test]
fn symbols_are_uploaded_where_the_shipped_code_is_not_the_source() {
    let cases = [
        ("package.json", &*package(&["next"]), true),
        ("build.gradle", "android { }", true),
        ("go.mod", "module m", true),
        ("package.json", &package(&["astro"]), false),
        ("requirements.txt", "django", false),
        ("Gemfile", "gem 'rails'", false),
        ("artisan", "", false),
        ("mix.exs", "", false),
        ("pom.xml", "<project/>", false),
        ("A.csproj", "<Project/>", false),
    ];
    for (path, text, expected) in cases {
        assert_eq!(detect(&[(path, text)]).uploads_symbols, expected, "{path}: {text}");
    }
}
