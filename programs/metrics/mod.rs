//! `metrics`: counters, gauges and histograms from each service of a project, sent to PostHog.

use std::collections::BTreeSet;

use crate::detect::{self, App, Framework, PackageManager};
use crate::posthog::listener::{Query, listen};
use crate::posthog::{Check, Package, ProjectToken};

preflow::flow! {
    /// Sends operational metrics from each of a project's services to PostHog.
    program metrics { detect: detect::project, returns: report }

    inputs {
        /// The project token (`phc_…`), which is public. Without it, a blank is left to fill in.
        project_token: Option<ProjectToken>,
        /// Where events are sent: an address, or on the command line `us` or `eu`.
        host: String = "https://us.i.posthog.com",
        /// What to measure, or in which services.
        focus: Option<String>,
    }

    traits {
        framework: Framework = Unknown,
        package_manager: PackageManager = Unknown,
        apps: Vec<App> = [],
        has_posthog: bool = false,
    }

    extern enum Framework { Unknown, .. }
    extern enum PackageManager { Unknown, .. }

    /// Code that is deployed and run as one unit.
    struct Service {
        /// The `service.name` of its metrics: lower case, with hyphens. Each has its own.
        name: String,
        /// Its folder, from the project's root.
        path: String,
        exporter: Exporter,
        /// The command that starts it in its folder, if a shell can.
        start: Option<String>,
        /// Its own build, type check, lint and test commands.
        checks: Vec<String>,
    }

    /// What sends a service's metrics.
    enum Exporter { PosthogNode, PosthogPython, OpenTelemetry }

    /// What a service records its metrics with.
    struct Recorder {
        packages: Vec<Package>,
        /// The one file that creates it, from the project's root.
        file: String,
        /// The import or expression by which other code reaches it.
        access: String,
        token_variable: String,
        host_variable: String,
    }

    /// What one service now measures.
    struct Instrumentation { metrics: Vec<Metric>, checks: Vec<Check> }

    struct Metric {
        /// Exactly as it is sent.
        name: String,
        kind: MetricKind,
        unit: Option<String>,
        /// The exact names of its attributes.
        attributes: Vec<String>,
        /// The most combinations of values that those can take.
        series: u32,
        /// The file that records it, from the project's root.
        file: String,
    }

    enum MetricKind { Counter, Gauge, Histogram }

    /// Starts a stand-in for PostHog. Gives its host, and what has arrived.
    tool posthog_listener(query: Query) -> String { run: blocking listen }

    planner plan -> services: Vec<Service> { check: names_differ }

    for service in services {
        // Services often share a lock file, so only one at a time installs anything.
        task verify_sdk(service) -> recorder: Recorder { edits, exclusive, needs: ["Bash"] }
        task instrument_metrics(service, recorder) -> instrumentation: Instrumentation {
            edits,
            needs: ["Bash"],
            tools: [posthog_listener],
        }
    }

    task report(services?, recorder?, instrumentation?) -> report: String { sink, always }
}

/// PostHog would add up the metrics of two services that have one name.
async fn names_differ(_: &Context, services: &[Service]) -> anyhow::Result<()> {
    let mut names = BTreeSet::new();
    for Service { name, .. } in services {
        anyhow::ensure!(names.insert(name), "two services have the name `{name}`");
    }
    Ok(())
}
