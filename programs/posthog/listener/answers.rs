//! What PostHog tells an SDK about its project.

use std::fmt;

use serde_json::{Map, Value, json};

/// The settings of the project that the listener stands in for.
#[derive(Default)]
pub(super) struct Settings {
    pub(super) flags_on: Vec<String>,
    pub(super) record: bool,
}

impl Settings {
    /// Autocapture is on, as in a new project: posthog-js sends no click until it is told so.
    pub(super) fn config(&self) -> Value {
        let recording = json!({"endpoint": "/s/", "consoleLogRecordingEnabled": true});
        json!({
            "autocapture_opt_out": false,
            "hasFeatureFlags": true,
            "supportedCompression": ["gzip", "gzip-js"],
            "errorTracking": {"autocaptureExceptions": true},
            "sessionRecording": if self.record { recording } else { false.into() },
        })
    }

    /// The config as a script, which posthog-js asks for in place of the JSON in some versions.
    pub(super) fn config_script(&self, token: &str) -> String {
        let entry = json!({token: {"config": self.config(), "siteApps": []}});
        format!("window._POSTHOG_REMOTE_CONFIG = {{...window._POSTHOG_REMOTE_CONFIG, ...{entry}}};")
    }

    /// The flags, with the config, which older SDKs take from here. `/decide` has an older form.
    pub(super) fn flags(&self, is_decide: bool) -> Value {
        let flag = |key: &String| {
            let metadata = json!({"id": 1, "version": 1});
            let detail = json!({"key": key, "enabled": true, "metadata": metadata});
            (key.clone(), if is_decide { true.into() } else { detail })
        };
        let mut answer = self.config();
        answer[if is_decide { "featureFlags" } else { "flags" }] =
            Map::from_iter(self.flags_on.iter().map(flag)).into();
        answer["errorsWhileComputingFlags"] = false.into();
        answer
    }
}

impl fmt::Display for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let recording = if self.record { "on" } else { "off" };
        write!(f, "Autocapture is on. Recording is {recording}. Flags on: {}", json!(self.flags_on))
    }
}
