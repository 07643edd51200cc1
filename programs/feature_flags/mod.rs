//! `feature-flags`: features behind PostHog flags, with no change for users until one is turned on.

mod checks;

use crate::detect::{self, App, Framework, PackageManager};
use crate::posthog::listener::{Query, listen};
use crate::posthog::{Check, Client, HostedWork, Package, ProjectToken, Setup, Side};

preflow::flow! {
    /// Puts features of an app behind PostHog feature flags.
    program feature_flags { detect: detect::project, returns: report }

    inputs {
        /// The project token (`phc_…`), which is public. Without it, a blank is left to fill in.
        project_token: Option<ProjectToken>,
        /// Where events are sent: an address, or on the command line `us` or `eu`.
        host: String = "https://us.i.posthog.com",
        /// What to put behind a flag. Without it, one good candidate is chosen.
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

    /// A boolean flag. Off, missing or unreachable, the app does what it does today.
    struct FeatureFlag {
        /// The exact key, in the code and in PostHog.
        key: String,
        purpose: Purpose,
        /// Where it is evaluated.
        side: Side,
        /// The files that branch on it, from the project's root.
        files: Vec<String>,
        /// What users get today.
        when_off: String,
        /// What they get instead.
        when_on: String,
    }

    enum Purpose {
        /// On, it shows something that users do not get yet.
        Release,
        /// On, it stops something that users get today.
        KillSwitch,
    }

    /// A flag's state in PostHog.
    struct HostedFlag {
        key: String,
        /// Whether PostHog already had a flag of this key that is on for anyone.
        already_on: bool,
        hosted: HostedWork,
    }

    /// The code that branches on one flag.
    struct Gate { key: String, files: Vec<String>, checks: Vec<Check> }

    /// Starts a stand-in for PostHog. Gives its host, and what has arrived.
    tool posthog_listener(query: Query) -> String { run: blocking listen }

    planner plan -> setup: Setup;
    task install(setup) -> packages: Vec<Package> {
        when: !traits.has_posthog,
        edits,
        needs: ["Bash"],
    }
    task init(setup) { when: !traits.has_posthog, edits }

    task choose(setup) -> chosen: Vec<FeatureFlag> {
        after: [install, init],
        check: checks::can_be_evaluated,
    }
    task create(chosen) -> created: Vec<HostedFlag> {
        isolated,
        handoffs: [plan, choose],
        check: checks::creates_the_chosen,
    }
    task gate_code(setup, chosen, created) -> gates: Vec<Gate> {
        edits,
        needs: ["Bash"],
        tools: [posthog_listener],
        check: checks::gates_the_chosen,
    }

    task report(setup?, packages?, chosen?, created?, gates?) -> report: String { sink, always }
}
