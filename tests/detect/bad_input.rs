//! Empty folders, broken manifests, links, and files as people save them.

use std::fs;

use preflow_programs::detect::{self, Framework as F, Project};

use crate::{detect, tree};

const MANIFESTS: &[(&str, &str)] = &[
    ("package.json", "{\n  \"dependencies\": {\"next\": \"15\"}\n}\n"),
    ("requirements.txt", "flask\nposthog\n"),
    ("pyproject.toml", "[project]\ndependencies = [\"django\"]\n"),
    ("Gemfile", "gem 'rails'\ngroup :test do\n  gem 'é'\nend\n"),
    ("build.gradle", "/* é */ android {\n}\napi 'a:b:1'\n"),
    ("pom.xml", "<?xml version=\"1.0\"?>\n<project>\n<artifactId>a</artifactId></project>\n"),
    ("pubspec.yaml", "name: a\ndependencies:\n  flutter:\n    sdk: flutter\n"),
    ("go.mod", "module m\nrequire (\n\ta.b/c v1\n)\n"),
    ("mix.exs", "@doc \"\"\"\né\n\"\"\"\n[{:plug, \"~> 1\\\"\"}]\n"),
];

#[test]
fn an_empty_folder_is_unknown() {
    assert_eq!(detect(&[]), Project::default());
}

#[test]
fn a_missing_folder_is_an_error_that_names_it() {
    let error = detect::project(&tree(&[]).path().join("gone")).unwrap_err();
    assert!(error.to_string().ends_with("gone"), "{error}");
}

#[test]
fn a_broken_manifest_is_reported_and_the_rest_still_counts() {
    let broken = [
        ("package.json", "{\n\"dependencies\": {,}"),
        ("pyproject.toml", "a = 1\n[project"),
        ("pom.xml", "<project>\n<a></project>"),
        ("pubspec.yaml", "name: a\nb: [c: d: e"),
    ];
    for manifest in broken {
        let project = detect(&[manifest, ("Gemfile", "gem 'rails'")]);
        assert_eq!(project.framework, F::Rails);
        let found = project.manifests.iter().find(|found| found.path == manifest.0).unwrap();
        assert!(found.problem.as_ref().unwrap().contains('2'), "no line in {found:?}");
    }
    assert_eq!(detect(&[("package.json", "{"), ("next.config.mjs", "")]).framework, F::Nextjs);
}

#[test]
fn a_field_of_the_wrong_type_costs_only_itself() {
    let json = r#"{"name": 3, "scripts": [], "devDependencies": null, "dependencies": {"vue": 3}}"#;
    assert_eq!(detect(&[("package.json", json)]).framework, F::Vue);
}

#[test]
fn the_way_a_file_was_saved_makes_no_difference() {
    for &(name, text) in MANIFESTS {
        let windows = format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"));
        let utf16 = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [windows.into_bytes(), utf16] {
            let dir = tree(&[]);
            fs::write(dir.path().join(name), bytes).unwrap();
            assert_eq!(detect::project(dir.path()).unwrap(), detect(&[(name, text)]));
        }
    }
}

#[test]
fn a_manifest_cut_off_anywhere_is_no_error() {
    let dir = tree(&[]);
    for &(name, text) in MANIFESTS {
        let path = dir.path().join(name);
        for end in 0..text.len() {
            fs::write(&path, &text.as_bytes()[..end]).unwrap();
            assert!(detect::project(dir.path()).is_ok(), "{name} cut at {end}");
        }
        fs::remove_file(path).unwrap();
    }
}

#[cfg(unix)]
#[test]
fn loops_of_links_and_named_pipes_do_not_stop_it() {
    use std::os::unix::fs::symlink;

    let dir = tree(&[("web/package.json", &crate::package(&["vue"]))]);
    symlink(dir.path(), dir.path().join("web/again")).unwrap();
    symlink("Gemfile", dir.path().join("Gemfile")).unwrap();
    let pipe = std::process::Command::new("mkfifo").arg(dir.path().join("go.mod")).status();
    assert!(pipe.unwrap().success());

    let project = detect::project(dir.path()).unwrap();
    assert_eq!(project.apps.len(), 1);
    let broken = project.manifests.iter().filter(|manifest| manifest.problem.is_some());
    assert_eq!(broken.map(|manifest| &manifest.path).collect::<Vec<_>>(), ["Gemfile", "go.mod"]);
}
