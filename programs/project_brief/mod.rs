//! `project-brief`: what a project is, on one page. It needs no agent, key or network.

mod activity;
mod checks;
mod files;
mod languages;
mod page;
mod readme;
mod size;
mod stack;

use std::path::Path;

use crate::detect::{App, Framework, PackageManager};

preflow::flow! {
    /// Sums up a project on one page: its languages, stack, tests and recent history.
    program project_brief { detect: detect_traits, returns: brief }

    traits {
        /// The folder is in a git repository.
        in_repository: bool = false,
    }
    flags {
        /// Have an agent read the code and add an overview.
        overview: bool = false,
    }

    /// Counts files and lines, by language and by folder.
    task measure -> size: Size { run: blocking size::measure }

    /// Reads the README and the manifests.
    task read_stack -> stack: Stack { run: blocking stack::read }

    /// Finds the tests, the linters and the CI.
    task find_checks -> checks: Checks { run: blocking checks::find }

    /// Reads the git history.
    task read_history -> activity: Activity {
        run: activity::read,
        when: traits.in_repository,
        optional,
        timeout: "1m",
    }

    /// Reads the code, and explains the project to a newcomer.
    task write_overview(size, stack, checks, activity?) -> overview: String { when: flags.overview }

    /// Puts it all on one page.
    task render(size, stack, checks, activity?, overview?) -> brief: String {
        run: blocking page::render,
        sink,
    }

    template brief(Page);

    /// The files that git would not ignore. Lines are those that are not blank.
    struct Size {
        files: u64,
        bytes: u64,
        /// Programming languages, most lines first.
        languages: Vec<Count>,
        /// Prose, data and configuration, most lines first.
        formats: Vec<Count>,
        /// The code in each folder, most lines first.
        folders: Vec<Count>,
        /// Files and folders that could not be read.
        unreadable: u64,
    }

    struct Count { name: String, files: u64, lines: u64 }

    /// What the project says that it is, and what it is built with.
    struct Stack {
        name: String,
        /// In Markdown.
        description: Option<String>,
        framework: Framework,
        package_manager: PackageManager,
        /// The apps of a monorepo.
        apps: Vec<App>,
        manifests: Vec<String>,
        /// Manifests that could not be parsed.
        broken_manifests: Vec<String>,
        /// Direct dependencies from outside the project, those of most manifests first.
        dependencies: Vec<String>,
        dev_dependencies: Vec<String>,
        /// The test frameworks among the dependencies.
        test_tools: Vec<String>,
        test_command: Option<String>,
    }

    /// How the project checks itself.
    struct Checks {
        /// Source files that are tests, by their name or folder.
        test_files: u64,
        /// Other Rust files that hold tests.
        files_with_unit_tests: u64,
        /// Linters and formatters that have a config file.
        linters: Vec<String>,
        pipelines: Vec<Pipeline>,
    }

    struct Pipeline { service: String, files: Vec<String> }

    /// The history of the folder, on the branch that is checked out.
    struct Activity {
        branch: Option<String>,
        commits: u64,
        commits_in_last_30_days: u64,
        /// The clone lacks older commits.
        shallow: bool,
        first_date: Option<String>,
        /// Most commits first.
        authors: Vec<Tally>,
        /// The files that recent commits changed most often.
        busiest_files: Vec<Tally>,
        latest: Vec<Commit>,
    }

    struct Tally { name: String, commits: u64 }

    struct Commit { id: String, date: String, subject: String }

    /// The parts of the brief, each in Markdown. A part with nothing to say is empty.
    struct Page {
        title: String,
        description: String,
        headline: String,
        overview: String,
        files: String,
        languages: String,
        formats: String,
        folders: String,
        framework: String,
        package_manager: String,
        apps: String,
        manifests: String,
        broken_manifests: String,
        dependencies: String,
        dev_dependencies: String,
        tests: String,
        test_tools: String,
        test_command: String,
        linters: String,
        pipelines: Vec<String>,
        history: Option<History>,
    }

    struct History { summary: String, authors: String, busiest_files: String, latest: String }
}

fn detect_traits(dir: &Path) -> std::io::Result<Traits> {
    let in_repository = dunce::canonicalize(dir)?.ancestors().any(|dir| dir.join(".git").exists());
    Ok(Traits { in_repository })
}
