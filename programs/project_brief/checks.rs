//! Finds a project's tests, linters and CI pipelines, by the names that each tool expects.

use std::collections::{BTreeMap, BTreeSet};

use super::files::{self, File};
use super::languages::{self, Language};
use super::{Checks, Context, Pipeline};
use crate::text_file;

const TEST_FOLDERS: &[&str] =
    &["__tests__", "androidTest", "cypress", "e2e", "spec", "test", "Tests", "tests"];

/// By the start of a path.
const PIPELINES: &[(&str, &str)] = &[
    (".buildkite/", "Buildkite"),
    (".ci/", "Scripts"),
    (".circleci/", "CircleCI"),
    (".cirrus.yml", "Cirrus CI"),
    (".drone.yml", "Drone"),
    (".forgejo/workflows/", "Forgejo Actions"),
    (".gitea/workflows/", "Gitea Actions"),
    (".github/workflows/", "GitHub Actions"),
    (".gitlab-ci.yml", "GitLab CI"),
    (".travis.yml", "Travis CI"),
    (".woodpecker", "Woodpecker"),
    ("appveyor.yml", "AppVeyor"),
    ("azure-pipelines.yml", "Azure Pipelines"),
    ("bitbucket-pipelines.yml", "Bitbucket Pipelines"),
    ("ci/", "Scripts"),
    ("Jenkinsfile", "Jenkins"),
];

/// By the start of the name of a file in the root, less a leading dot.
const LINTERS: &[(&str, &str)] = &[
    ("biome.json", "Biome"),
    ("clang-format", "clang-format"),
    ("clippy.toml", "Clippy"),
    ("credo.exs", "Credo"),
    ("eslint.config.", "ESLint"),
    ("eslintrc", "ESLint"),
    ("flake8", "Flake8"),
    ("golangci.", "golangci-lint"),
    ("mypy.ini", "mypy"),
    ("phpstan.neon", "PHPStan"),
    ("pre-commit-config.yaml", "pre-commit"),
    ("prettier.config.", "Prettier"),
    ("prettierrc", "Prettier"),
    ("pylintrc", "Pylint"),
    ("rubocop.yml", "RuboCop"),
    ("ruff.toml", "Ruff"),
    ("rustfmt.toml", "rustfmt"),
    ("swiftlint.yml", "SwiftLint"),
];

pub(super) fn find(cx: &Context) -> anyhow::Result<Checks> {
    let (mut test_files, mut files_with_unit_tests) = (0, 0);
    let mut linters = BTreeSet::new();
    let mut pipelines: BTreeMap<&str, BTreeSet<String>> = BTreeMap::new();
    files::walk(cx, |file| {
        if is_test(file) {
            test_files += 1;
        } else if holds_unit_tests(file) {
            files_with_unit_tests += 1;
        }
        linters.extend(look_up(LINTERS, file.path.trim_start_matches('.')));
        if let Some(service) = look_up(PIPELINES, file.path) {
            pipelines.entry(service).or_default().insert(file.path.to_owned());
        }
    })?;

    let pipeline = |(service, paths): (&str, BTreeSet<String>)| {
        let mut files = Vec::from_iter(paths);
        files.sort_by_key(|path| path.matches('/').count());
        Pipeline { service: service.to_owned(), files }
    };
    Ok(Checks {
        test_files,
        files_with_unit_tests,
        linters: linters.into_iter().map(String::from).collect(),
        pipelines: pipelines.into_iter().map(pipeline).collect(),
    })
}

fn look_up(table: &[(&str, &'static str)], path: &str) -> Option<&'static str> {
    table.iter().find(|(start, _)| path.starts_with(start)).map(|&(_, name)| name)
}

fn is_test(file: &File<'_>) -> bool {
    let stem = file.name.rsplit_once('.').map_or(file.name, |(stem, _)| stem);
    let by_name = stem.starts_with("test_")
        || [".test", ".spec", "_test", "_spec", "Test", "Tests"]
            .iter()
            .any(|end| stem.ends_with(end));
    let by_folder = file.path.rsplit('/').skip(1).any(|folder| TEST_FOLDERS.contains(&folder));
    (by_name || by_folder) && matches!(languages::of(file), Some(Language::Code(_)))
}

/// Rust keeps unit tests beside the code that they test.
fn holds_unit_tests(file: &File<'_>) -> bool {
    let is_attribute = |line: &str| {
        let line = line.trim_start();
        line.starts_with("#[test]") || line.starts_with("#[tokio::test")
    };
    file.name.ends_with(".rs")
        && text_file::read(file.location)
            .is_ok_and(|text| text.contains("test") && text.lines().any(is_attribute))
}
