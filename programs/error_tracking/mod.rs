//! `error-tracking`: exceptions sent to PostHog, with stack traces that a person can read.

use crate::detect::{self, App, Framework, PackageManager};
use crate::posthog::listener::{Query, listen};
use crate::posthog::{Check, Client, ExceptionHook, Package, ProjectToken, Setup, Side};

preflow::flow! {
    /// Sends an app's exceptions to PostHog, and uploads its source maps or debug symbols.
    program error_tracking { detect: detect::project, returns: report }

    inputs {
        /// The project token (`phc_…`), which is public. Without it, a blank is left to fill in.
        project_token: Option<ProjectToken>,
        /// Where events are sent: an address, or on the command line `us` or `eu`.
        host: String = "https://us.i.posthog.com",
        /// The failures that matter most, or which part of the app to cover.
        focus: Option<String>,
        /// The number in the PostHog project's address.
        project_id: Option<String>,
        /// With `project_id`, lets the run try one real upload.
        personal_api_key: Option<Secret>,
    }

    traits {
        framework: Framework = Unknown,
        package_manager: PackageManager = Unknown,
        apps: Vec<App> = [],
        has_posthog: bool = false,
        uploads_symbols: bool = false,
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

    /// How source maps or debug symbols reach PostHog.
    struct Upload {
        /// Run in the app's folder, it builds a release and uploads. Null if the app runs from source.
        command: Option<String>,
        /// The built files' folder, from the project's root.
        output: Option<String>,
        /// What that takes, beyond the project's own dependencies.
        needs: Vec<String>,
    }

    /// What the upload signs in with. It holds no secret's value.
    struct Credentials {
        /// The CI or host that builds releases, if the project shows one.
        builder: Option<String>,
        variables: Vec<Variable>,
        /// What the person has to do, in order.
        steps: Vec<String>,
    }

    /// A variable in the environment of the release build.
    struct Variable {
        name: String,
        /// Whether the builder must store it as one.
        secret: bool,
        /// Its value, if that is known and no secret.
        value: Option<String>,
    }

    /// Where releases are built with the upload.
    struct Pipeline {
        /// The files that were changed, from the project's root.
        files: Vec<String>,
        /// What could not be done in the repository, for the person to do.
        steps: Vec<String>,
    }

    /// Starts a stand-in for PostHog. Gives its host, and what has arrived.
    tool posthog_listener(query: Query) -> String { run: blocking listen }

    planner plan -> setup: Setup;
    task install(setup) -> packages: Vec<Package> {
        when: !traits.has_posthog,
        edits,
        needs: ["Bash"],
    }
    task init(setup) { when: !traits.has_posthog, edits }
    task capture_exceptions(setup, packages?) -> hooks: Vec<ExceptionHook> { after: [init], edits }

    task configure(setup) -> upload: Upload {
        when: traits.uploads_symbols,
        after: [capture_exceptions],
        isolated,
        handoffs: [plan, install],
        edits,
        needs: ["Bash"],
    }
    task credentials(setup) -> credentials: Credentials { when: traits.uploads_symbols }
    task wire_ci(setup, upload, credentials) -> pipeline: Pipeline {
        when: traits.uploads_symbols,
        isolated,
        handoffs: [plan, configure],
        edits,
    }
    // It builds a release, which must not be made from files that `verify` is half way through.
    task test_setup(setup, upload, credentials, pipeline) -> upload_checks: Vec<Check> {
        when: traits.uploads_symbols,
        isolated,
        handoffs: [plan, configure, wire_ci],
        exclusive,
        needs: ["Bash"],
    }

    // CI files have no bearing on whether the app sends its exceptions.
    task verify(setup, hooks) -> checks: Vec<Check> {
        after: [editors - wire_ci],
        edits,
        needs: ["Bash"],
        tools: [posthog_listener],
    }

    task report(
        setup?, packages?, hooks?, upload?, credentials?, pipeline?, upload_checks?, checks?,
    ) -> report: String { sink, always }
}
