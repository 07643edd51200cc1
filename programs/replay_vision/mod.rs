//! `replay-vision`: session replay, and three scanners that watch the recordings.

use crate::detect::{self, App, Framework, PackageManager};
use crate::posthog::listener::{Query, listen};
use crate::posthog::{Check, Client, HostedWork, Package, ProjectToken, Setup, Side};

preflow::flow! {
    /// Turns on PostHog session replay, and prepares three Replay Vision scanners for the app.
    program replay_vision { detect: detect::project, returns: report }

    inputs {
        /// The project token (`phc_…`), which is public. Without it, a blank is left to fill in.
        project_token: Option<ProjectToken>,
        /// Where events are sent: an address, or on the command line `us` or `eu`.
        host: String = "https://us.i.posthog.com",
        /// The journeys that matter most, or which part of the app to watch.
        focus: Option<String>,
        /// For PostHog's MCP server, if the config passes it on.
        personal_api_key: Option<Secret>,
    }

    traits {
        framework: Framework = Unknown,
        package_manager: PackageManager = Unknown,
        apps: Vec<App> = [],
        has_posthog: bool = false,
    }

    extern enum Framework {
        Nextjs, Nuxt, Sveltekit, Astro, Angular, Vue, React, ReactRouter, TanstackRouter,
        TanstackStart, ReactNative, Node, Web, Django, Flask, Fastapi, Python, Rails, Ruby, Laravel,
        Wordpress, Php, Android, Swift, Flutter, Java, Dotnet, Elixir, Go, Rust, Unknown,
    }
    extern enum PackageManager { Pip, Unknown, .. }
    extern struct Setup { clients: Vec<Client>, .. }
    extern struct Client { side: Side, file: String, exists: bool, .. }
    extern enum Side { Browser, .. }

    /// What the app's recordings show.
    struct Replay {
        /// What the app is for and who uses it, in a sentence or two.
        product: String,
        /// The most important first.
        journeys: Vec<Journey>,
        /// What is masked or blocked on purpose, and how that looks in a recording.
        hidden: Vec<String>,
        checks: Vec<Check>,
        /// The project's setting that allows recording.
        hosted: HostedWork,
    }

    /// Something that users come to the app to do.
    struct Journey {
        name: String,
        /// The URL paths or screen names that it passes through, in order.
        screens: Vec<String>,
        /// What is on the screen once it has succeeded.
        success: String,
    }

    /// A standing question that a model answers about each recording.
    struct Scanner {
        name: String,
        kind: ScannerKind,
        /// All that the model is told.
        prompt: String,
        /// Those of its kind, in words.
        settings: String,
        /// Which recordings it looks at, in words.
        filter: String,
        /// The share of those that it scans, from 1 to 100.
        sampling_percent: u8,
        /// PostHog's, of its monthly use, with the unit.
        estimate: Option<String>,
        hosted: HostedWork,
    }

    enum ScannerKind { Monitor, Scorer, Summarizer }

    /// Starts a stand-in for PostHog. Gives its host, and what has arrived.
    tool posthog_listener(query: Query) -> String { run: blocking listen }

    planner plan -> setup: Setup;
    task install(setup) -> packages: Vec<Package> {
        when: !traits.has_posthog,
        edits,
        needs: ["Bash"],
    }
    task init(setup) { when: !traits.has_posthog, edits }
    task enable_replay(setup, packages?) -> replay: Replay {
        after: [init],
        edits,
        needs: ["Bash"],
        tools: [posthog_listener],
    }

    // What went into the code has no bearing on a scanner.
    task scan_broken_experiences(replay) -> broken_experiences: Scanner { isolated, handoffs: [plan] }
    task scan_user_frustration(replay) -> user_frustration: Scanner { isolated, handoffs: [plan] }
    task scan_session_summaries(replay) -> session_summaries: Scanner { isolated, handoffs: [plan] }

    task report(
        setup?, packages?, replay?, broken_experiences?, user_frustration?, session_summaries?,
    ) -> report: String { sink, always }
}
