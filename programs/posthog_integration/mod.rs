//! `posthog-integration`: product analytics, from an app with no PostHog to a first dashboard.

mod checks;

use crate::detect::{self, App, CallsLlmApi, Framework, PackageManager};
use crate::posthog::listener::{Query, listen};
use crate::posthog::{
    Check, Client, ExceptionHook, HostedWork, Package, ProjectToken, Setup, Side,
};

preflow::flow! {
    /// Adds PostHog to an app: users, events, exceptions, logs and a first dashboard.
    program posthog_integration { detect: detect::project, returns: report }

    inputs {
        /// The project token (`phc_…`), which is public. Without it, a blank is left to fill in.
        project_token: Option<ProjectToken>,
        /// Where events are sent: an address, or on the command line `us` or `eu`.
        host: String = "https://us.i.posthog.com",
        /// What you want to learn from the data, or which part of the app matters.
        focus: Option<String>,
        /// For PostHog's MCP server, if the config passes it on.
        personal_api_key: Option<Secret>,
    }

    traits {
        framework: Framework = Unknown,
        package_manager: PackageManager = Unknown,
        apps: Vec<App> = [],
        has_posthog: bool = false,
        has_data_sources: bool = false,
        data_sources: Vec<String> = [],
        uploads_symbols: bool = false,
        calls_llm_api: CallsLlmApi = Unknown,
    }

    flags {
        /// Also set up AI observability and logs.
        default_aio_logs: bool = true,
    }

    extern enum Framework {
        Nextjs, Nuxt, Sveltekit, Astro, Angular, Vue, React, ReactRouter, TanstackRouter,
        TanstackStart, ReactNative, Node, Web, Django, Flask, Fastapi, Python, Rails, Ruby, Laravel,
        Wordpress, Php, Android, Swift, Flutter, Java, Dotnet, Elixir, Go, Rust, Unknown,
    }
    extern enum PackageManager { Pip, Unknown, .. }
    extern enum CallsLlmApi { Yes, No, Unknown }
    extern struct Setup { clients: Vec<Client>, .. }
    extern struct Client { side: Side, .. }
    extern enum Side { Browser, .. }

    /// Whose events they are.
    struct Identity {
        /// The stable id that names a signed-in user. Null if the app has no accounts.
        user_id: Option<String>,
        /// What code must do for an event to belong to the right person, signed in or not.
        attribution: String,
    }

    /// An event that the app's code sends.
    struct Event {
        /// Exactly as it is sent.
        name: String,
        /// What has just happened when it is sent.
        meaning: String,
        side: Side,
        /// The file that sends it, from the project's root.
        file: String,
        /// The exact names of the properties that the code passes.
        properties: Vec<String>,
    }

    struct Dashboard { name: String, insights: Vec<Insight>, hosted: HostedWork }

    /// One chart.
    struct Insight {
        /// The question that it answers.
        title: String,
        kind: InsightKind,
        /// Names from the key `events`, in order: a funnel's steps, or retention's start and return.
        events: Vec<String>,
        /// A property of those events to split by.
        breakdown: Option<String>,
    }

    enum InsightKind { Trend, Funnel, Retention }

    /// A place where the app calls a language model, and now records the call.
    struct ModelCall {
        file: String,
        provider: String,
        /// Whether the prompt and the answer are sent, and not just their size, time and cost.
        sends_content: bool,
    }

    /// Which log records go to PostHog.
    struct LogExport {
        /// The `service.name` that they carry.
        service: String,
        file: String,
        /// The loggers and levels that are exported.
        scope: String,
    }

    /// A system whose tables can be synced into PostHog's data warehouse.
    struct Source { name: String, tables: Vec<String>, hosted: HostedWork }

    /// Starts a stand-in for PostHog. Gives its host, and what has arrived.
    tool posthog_listener(query: Query) -> String { run: blocking listen }

    // The planner names the SDKs, files and variables, so `init` need not wait for `install`.
    planner plan -> setup: Setup;
    task install(setup) -> packages: Vec<Package> { edits, needs: ["Bash"] }
    task init(setup) { edits }

    task identify(setup, packages) -> identity: Identity { after: [init], edits }
    task error_tracking(setup, packages) -> hooks: Vec<ExceptionHook> { after: [init], edits }
    task capture(setup, identity) -> events: Vec<Event> { edits }
    task dashboard(events) -> dashboard: Dashboard {
        isolated,
        handoffs: [plan, capture],
        check: checks::charts_only_what_is_sent,
    }

    task ai_observability(setup, identity) -> model_calls: Vec<ModelCall> {
        when: flags.default_aio_logs && traits.calls_llm_api != No,
        after: [capture],
        isolated,
        handoffs: [plan, install, init],
        edits,
        optional,
    }
    task logs(setup, identity) -> log_export: LogExport {
        when: flags.default_aio_logs,
        after: [ai_observability],
        isolated,
        handoffs: [plan, install, init],
        edits,
        optional,
    }

    task review(setup, identity, events, hooks, model_calls?, log_export?) -> checks: Vec<Check> {
        after: [editors],
        edits,
        needs: ["Bash"],
        tools: [posthog_listener],
    }

    task warehouse(setup) -> sources: Vec<Source> {
        when: traits.has_data_sources,
        seeded,
        confirm: "Look into syncing this app's databases and services to PostHog's data warehouse?",
    }

    task report(
        setup?, packages?, identity?, events?, hooks?, dashboard?, model_calls?, log_export?,
        checks?, sources?,
    ) -> report: String { sink, always }
}
