//! Each framework and package manager, and which wins when a project shows several.

use preflow_programs::detect::{Framework as F, PackageManager as P};

use crate::{Files, detect, package};

#[track_caller]
fn check(files: Files<'_>, framework: F, manager: P) {
    let project = detect(files);
    assert_eq!((project.framework, project.package_manager), (framework, manager), "{files:?}");
    assert_eq!(project.apps, [], "{files:?}");
    assert!(project.manifests.iter().all(|manifest| manifest.problem.is_none()), "{project:?}");
}

#[track_caller]
fn dependencies(path: &str, text: &str) -> String {
    let project = detect(&[(path, text)]);
    let names = project.manifests[0].dependencies.iter();
    let mut names: Vec<_> =
        names.map(|d| format!("{}{}", d.name, if d.dev { "(dev)" } else { "" })).collect();
    names.sort();
    names.join(" ")
}

#[test]
fn the_most_specific_javascript_framework_wins() {
    let cases: &[(&[&str], F)] = &[
        (&["react", "next"], F::Nextjs),
        (&["vue", "nuxt"], F::Nuxt),
        (&["svelte", "@sveltejs/kit"], F::Sveltekit),
        (&["react", "vue", "astro"], F::Astro),
        (&["@angular/core", "express"], F::Angular),
        (&["vue"], F::Vue),
        (&["react", "react-dom"], F::React),
        (&["react", "react-router-dom"], F::ReactRouter),
        (&["react", "@remix-run/react"], F::ReactRouter),
        (&["react", "@tanstack/react-router"], F::TanstackRouter),
        (&["react", "@tanstack/react-router", "@tanstack/react-start"], F::TanstackStart),
        (&["react", "@tanstack/react-query"], F::React),
        (&["react", "expo"], F::ReactNative),
        (&["express", "next-tick"], F::Node),
        (&["svelte"], F::Web),
    ];
    for &(names, framework) in cases {
        check(&[("package.json", &package(names))], framework, P::Npm);
    }
}

#[test]
fn a_javascript_package_manager_is_declared_or_locked() {
    let app = package(&["express"]);
    for (lock, manager) in
        [("pnpm-lock.yaml", P::Pnpm), ("yarn.lock", P::Yarn), ("bun.lock", P::Bun)]
    {
        check(&[("package.json", &app), ("package-lock.json", "{}"), (lock, "")], F::Node, manager);
    }
    let declared = r#"{"packageManager": "yarn@4.5.0", "dependencies": {"koa": "2"}}"#;
    check(&[("package.json", declared), ("package-lock.json", "{}")], F::Node, P::Yarn);
    check(&[("deno.json", r#"{"imports": {"hono": "jsr:@hono/hono"}}"#)], F::Node, P::Deno);
}

#[test]
fn a_back_end_wins_over_its_front_end_and_its_tools() {
    let vue = package(&["vue"]);
    let laravel = r#"{"require": {"php": "^8.2", "laravel/framework": "^11"}}"#;
    check(&[("composer.json", laravel), ("package.json", &vue)], F::Laravel, P::Composer);
    check(&[("Gemfile", "gem 'rails', '~> 8'"), ("package.json", &vue)], F::Rails, P::Bundler);
    check(&[("requirements.txt", "Django>=5"), ("web/package.json", &vue)], F::Django, P::Pip);
    let tools = r#"{"devDependencies": {"prettier": "3"}}"#;
    check(&[("go.mod", "module example.com/m"), ("package.json", tools)], F::Go, P::Go);
    let lint = "[tool.ruff]\nline-length = 100";
    check(&[("pyproject.toml", lint), ("package.json", &package(&["koa"]))], F::Node, P::Npm);
}

#[test]
fn python_in_each_of_its_manifests() {
    let pyproject = "[project]\nname = 'api'\ndependencies = ['FastAPI[standard]>=0.115']";
    check(&[("pyproject.toml", pyproject), ("uv.lock", "")], F::Fastapi, P::Uv);
    let poetry = "[tool.poetry.dependencies]\npython = '^3.12'\nFlask = { version = '^3' }";
    check(&[("pyproject.toml", poetry)], F::Flask, P::Poetry);
    check(&[("Pipfile", "[packages]\ndjango = '*'")], F::Django, P::Pipenv);
    check(&[("requirements/base.txt", "django==5.1")], F::Django, P::Pip);
    check(&[("requirements.txt", "# flask\ndjango-environ\nrequests")], F::Python, P::Pip);
    let setup = "from setuptools import setup\nsetup(install_requires=[\n  'flask>=3',  # web\n])";
    check(&[("setup.py", setup)], F::Flask, P::Pip);
    check(&[("setup.cfg", "[options]\ninstall_requires =\n  flask\n")], F::Flask, P::Pip);
    let conda = "dependencies:\n  - python=3.12\n  - pip:\n      - fastapi==0.115";
    check(&[("environment.yml", conda)], F::Fastapi, P::Conda);
}

#[test]
fn a_requirements_file_names_only_packages() {
    let text = "-r base.txt\n--index-url https://example.com/simple\nDjango_Filter==24 \\\n    \
                --hash=sha256:ab\n./local\ngit+https://example.com/a.git\n\
                -e git+https://example.com/b.git#egg=bee\nuvloop; sys_platform != 'win32'\n";
    assert_eq!(dependencies("requirements.txt", text), "bee django-filter uvloop");
}

#[test]
fn a_mobile_app_is_not_its_native_folders_or_its_gemfile() {
    let native = [
        ("Gemfile", "gem 'cocoapods', '>= 1.13'"),
        ("android/settings.gradle", "include ':app'"),
        ("android/app/build.gradle", "apply plugin: 'com.android.application'"),
        ("ios/Podfile", "platform :ios, '15.1'"),
        ("ios/App.xcodeproj/project.pbxproj", "// !$*UTF8*$!\n{ objects = { }; }"),
    ];
    let react_native = package(&["react", "react-native"]);
    check(&[&native[..], &[("package.json", &react_native)]].concat(), F::ReactNative, P::Npm);
    let pubspec = "name: app\ndependencies:\n  flutter:\n    sdk: flutter\n";
    check(&[&native[..], &[("pubspec.yaml", pubspec)]].concat(), F::Flutter, P::Pub);
}

#[test]
fn gradle_in_both_languages_and_maven() {
    let settings = ("settings.gradle.kts", "rootProject.name = \"Notes\"\ninclude(\":app\")");
    let module = "plugins { alias(libs.plugins.app) }\nandroid {\n  namespace = \"a.b\"\n}";
    check(&[settings, ("app/build.gradle.kts", module)], F::Android, P::Gradle);
    let catalog = "[plugins]\napp = { id = 'com.android.application', version = '8.7.0' }";
    check(&[settings, ("gradle/libs.versions.toml", catalog)], F::Android, P::Gradle);
    check(&[("build.gradle", "plugins { id 'com.android.library' }")], F::Android, P::Gradle);
    let spring = "plugins { id 'java' }\n// id 'com.android.application'\n/* android { } */";
    check(&[("build.gradle", spring)], F::Java, P::Gradle);
    check(&[("pom.xml", "<project><artifactId>a</artifactId></project>")], F::Java, P::Maven);
}

#[test]
fn jvm_dependencies() {
    let gradle = "repositories { maven { url 'https://example.com/m2' } }\ndependencies {\n  \
                  implementation(\"a.b:c:$version\")\n  api group: 'd.e', name: 'f', version: '1'\n  \
                  implementation project(':core')\n  testImplementation 'junit:junit:4.13'\n}";
    assert_eq!(dependencies("build.gradle", gradle), "a.b:c d.e:f junit:junit(dev)");
    let pom = r#"<project xmlns="http://maven.apache.org/POM/4.0.0"><dependencies>
        <!-- <dependency><groupId>old</groupId><artifactId>x</artifactId></dependency> -->
        <dependency><groupId>a</groupId><artifactId>b</artifactId><scope>test</scope></dependency>
        </dependencies></project>"#;
    assert_eq!(dependencies("pom.xml", pom), "a:b(dev)");
}

#[test]
fn ruby_and_elixir_dependencies() {
    let gemfile = "gem 'puma'\n# gem 'rails'\ngroup :development, :test do\n  gem \"rspec\"\nend\n\
                   gem('pry', group: :development)\ngem 'pg'";
    assert_eq!(dependencies("Gemfile", gemfile), "pg pry(dev) puma rspec(dev)");
    let mix = "defp deps do\n  [{:phoenix, \"~> 1.7\"},\n   {:credo, \"~> 1\", only: :dev}]\nend";
    assert_eq!(dependencies("mix.exs", mix), "credo(dev) phoenix");
}

#[test]
fn apple_projects() {
    let xcode = ("App.xcodeproj/project.pbxproj", "{ objects = { }; }");
    check(&[xcode, ("Gemfile", "gem 'fastlane'")], F::Swift, P::Spm);
    check(&[xcode, ("Podfile", "pod 'Alamofire'")], F::Swift, P::Cocoapods);
    check(&[("Package.swift", "let package = Package(name: \"Kit\")")], F::Swift, P::Spm);
    check(&[("project.yml", "name: App\ntargets:\n  App:\n    platform: iOS")], F::Swift, P::Spm);
    check(&[("project.yml", "name: plans\nowner: ops")], F::Unknown, P::Unknown);
}

#[test]
fn wordpress_in_each_of_its_shapes() {
    let plugin = ("shop.php", "<?php\n/**\n * Plugin Name: Shop\n */");
    check(&[plugin, ("package.json", &package(&["react"]))], F::Wordpress, P::Unknown);
    check(
        &[("style.css", "/*\nTheme Name: Plain\n*/"), ("index.php", "")],
        F::Wordpress,
        P::Unknown,
    );
    check(&[("wp-config.php", ""), ("index.php", "")], F::Wordpress, P::Unknown);
    check(&[("composer.json", r#"{"type": "wordpress-plugin"}"#)], F::Wordpress, P::Composer);
    check(&[("composer.json", r#"{"require": {"slim/slim": "4"}}"#)], F::Php, P::Composer);
}

#[test]
fn projects_with_no_manifest() {
    check(&[("index.html", "<h1>Hi</h1>"), ("app.js", "")], F::Web, P::Unknown);
    check(&[("public/index.html", "<h1>Hi</h1>")], F::Web, P::Unknown);
    check(&[("index.php", "<?php echo 1;")], F::Php, P::Unknown);
    check(&[("app.py", "from flask import Flask")], F::Flask, P::Unknown);
    check(&[("report.py", "print(1)")], F::Python, P::Unknown);
}

#[test]
fn the_other_languages() {
    check(&[("Api.csproj", "<Project Sdk=\"Microsoft.NET.Sdk.Web\"/>")], F::Dotnet, P::Nuget);
    check(&[("mix.exs", "def project, do: [app: :shop]")], F::Elixir, P::Mix);
    check(&[("Cargo.toml", "[package]\nname = 'a'")], F::Rust, P::Cargo);
    check(&[("Gemfile", "gem 'sinatra'")], F::Ruby, P::Bundler);
}

#[test]
fn names_in_json_are_those_of_the_docs() {
    let names = serde_json::to_string(&[F::Nextjs, F::TanstackStart, F::ReactNative, F::Fastapi]);
    assert_eq!(names.unwrap(), r#"["nextjs","tanstack_start","react_native","fastapi"]"#);
}

#[test]
fn a_server_wins_over_the_library_that_draws_its_pages() {
    let server = "[package]\nname = 'shop'\n[dependencies]\naxum = '0.8'";
    check(&[("Cargo.toml", server), ("package.json", &package(&["react"]))], F::Rust, P::Cargo);
}

#[test]
fn a_compiled_list_of_requirements_gives_only_the_direct_ones() {
    let list = "flask==3.0\n    # via mlflow\nmlflow==2.9\n    # via\n    #   -r requirements.in\n";
    assert_eq!(dependencies("requirements.txt", list), "mlflow");
}
