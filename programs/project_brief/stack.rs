//! Says what a project is built with, from what the detector finds.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::{Context, Stack, readme};
use crate::detect::{self, Ecosystem, Framework, Manifest, PackageManager, Project};

/// Test frameworks, by the name of their package.
const TEST_TOOLS: &[(&str, &str)] = &[
    ("@playwright/test", "Playwright"),
    ("ava", "AVA"),
    ("cypress", "Cypress"),
    ("flutter_test", "flutter_test"),
    ("github.com/stretchr/testify", "Testify"),
    ("hypothesis", "Hypothesis"),
    ("insta", "insta"),
    ("jasmine", "Jasmine"),
    ("jest", "Jest"),
    ("junit:junit", "JUnit"),
    ("minitest", "Minitest"),
    ("mocha", "Mocha"),
    ("NUnit", "NUnit"),
    ("org.junit.jupiter:junit-jupiter", "JUnit"),
    ("pestphp/pest", "Pest"),
    ("phpunit/phpunit", "PHPUnit"),
    ("proptest", "proptest"),
    ("pytest", "pytest"),
    ("quickcheck", "QuickCheck"),
    ("rspec", "RSpec"),
    ("rspec-rails", "RSpec"),
    ("tap", "tap"),
    ("trybuild", "trybuild"),
    ("vitest", "Vitest"),
    ("xunit", "xUnit"),
];

pub(super) fn read(cx: &Context) -> anyhow::Result<Stack> {
    let dir = dunce::canonicalize(cx.dir())?;
    let project = detect::project(&dir)?;
    let manifests = &project.manifests;
    let in_root = || manifests.iter().filter(|manifest| !manifest.path.contains('/'));
    let paths = |broken| {
        let chosen = manifests.iter().filter(|manifest| manifest.problem.is_some() == broken);
        chosen.map(|manifest| manifest.path.clone()).collect()
    };

    let introduction = readme::introduction(&dir);
    let name = (introduction.title)
        .or_else(|| in_root().find_map(|manifest| manifest.name.clone()))
        .unwrap_or_else(|| dir.file_name().unwrap_or(dir.as_os_str()).to_string_lossy().into());
    let description = (introduction.summary)
        .or_else(|| in_root().find_map(|m| m.description.as_deref()).map(readme::description));

    let is_used = |package| manifests.iter().any(|manifest| manifest.depends_on(package));
    let test_tools: BTreeSet<&str> =
        TEST_TOOLS.iter().filter(|(package, _)| is_used(package)).map(|tool| tool.1).collect();
    let (dependencies, dev_dependencies) = dependencies(manifests);

    Ok(Stack {
        name,
        description,
        framework: project.framework,
        package_manager: project.package_manager,
        manifests: paths(false),
        broken_manifests: paths(true),
        dependencies,
        dev_dependencies,
        test_command: test_command(cx, &project, &test_tools).map(String::from),
        test_tools: test_tools.into_iter().map(String::from).collect(),
        apps: project.apps,
    })
}

/// The packages from outside the project that it needs to run, and those that only its developers need.
fn dependencies(manifests: &[Manifest]) -> (Vec<String>, Vec<String>) {
    let own: BTreeSet<&str> = manifests.iter().filter_map(|m| m.name.as_deref()).collect();
    // For each package, how many manifests ask for it, and whether all do so for development.
    let mut uses: BTreeMap<&str, (usize, bool)> = BTreeMap::new();
    for dependency in manifests.iter().flat_map(|manifest| &manifest.dependencies) {
        let (count, dev) = uses.entry(&dependency.name).or_insert((0, true));
        *count += 1;
        *dev &= dependency.dev;
    }
    let mut uses: Vec<_> = uses.into_iter().filter(|(name, _)| !own.contains(name)).collect();
    uses.sort_by_key(|&(_, (count, _))| Reverse(count));

    let names = |wanted| {
        let chosen = uses.iter().filter(|&&(_, (_, dev))| dev == wanted);
        chosen.map(|&(name, _)| name.to_owned()).collect()
    };
    (names(false), names(true))
}

/// The usual command of the project's own tools.
fn test_command(cx: &Context, project: &Project, tools: &BTreeSet<&str>) -> Option<&'static str> {
    use PackageManager as P;
    let has_file = |name| cx.dir().join(name).exists();
    let has_script = project.manifests.iter().any(|manifest| {
        !manifest.path.contains('/') && manifest.scripts.iter().any(|script| script == "test")
    });
    let crates = project.manifests.iter().filter(|m| m.ecosystem == Ecosystem::Cargo).count();
    Some(match project.package_manager {
        P::Npm if has_script => "npm test",
        P::Pnpm if has_script => "pnpm test",
        P::Yarn if has_script => "yarn test",
        P::Bun if has_script => "bun run test",
        P::Deno => "deno test",
        P::Uv if tools.contains("pytest") => "uv run pytest",
        P::Poetry if tools.contains("pytest") => "poetry run pytest",
        P::Pip | P::Pipenv | P::Pdm | P::Conda if tools.contains("pytest") => "pytest",
        _ if project.framework == Framework::Django && has_file("manage.py") => {
            "python manage.py test"
        }
        P::Bundler if tools.contains("RSpec") => "bundle exec rspec",
        _ if project.framework == Framework::Rails => "bin/rails test",
        _ if project.framework == Framework::Laravel => "php artisan test",
        P::Composer if has_script => "composer test",
        P::Gradle if has_file("gradlew") => "./gradlew test",
        P::Maven if has_file("pom.xml") => "mvn test",
        P::Spm if has_file("Package.swift") => "swift test",
        P::Pub if has_file("pubspec.yaml") => "flutter test",
        P::Nuget => "dotnet test",
        P::Mix if has_file("mix.exs") => "mix test",
        P::Go if has_file("go.mod") => "go test ./...",
        P::Cargo if has_file("Cargo.toml") && crates > 1 => "cargo test --workspace",
        P::Cargo if has_file("Cargo.toml") => "cargo test",
        _ => return None,
    })
}
