//! A stand-in for PostHog on 127.0.0.1, against which an agent tries the app that it has edited.
//!
//! `http` serves it, and `answers` says what PostHog would. A request's body goes through `decode` and `items` into
//! the `log`, of which `report` writes an account. `tool` gives each attempt of a task a listener of its own.

mod answers;
mod assets;
mod decode;
mod http;
mod items;
mod log;
mod report;
mod tool;

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::answers::Settings;
use self::assets::Assets;
pub use self::http::QUERY_PATH;
use self::log::Log;
pub(crate) use self::tool::listen;

/// Every field may be left out. A setting holds until it is given again.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Query {
    /// Texts to look for in all that has arrived, such as the names that you typed.
    find: Option<Vec<String>>,
    /// The number of one item, to see it whole.
    show: Option<usize>,
    /// Forgets what has arrived, after this answer.
    clear: Option<bool>,
    /// The feature flags that are on.
    flags_on: Option<Vec<String>>,
    /// Whether sessions are to be recorded.
    record: Option<bool>,
    /// The folder of the package posthog-js, if it is not in the project's node_modules.
    posthog_js: Option<String>,
}

/// A handle on one listener.
#[derive(Clone)]
pub struct Listener(Arc<Mutex<State>>);

struct State {
    /// What an SDK takes as its host.
    host: String,
    /// Where a relative path starts.
    dir: PathBuf,
    settings: Settings,
    assets: Option<Assets>,
    log: Log,
}

/// Who may put a [`Query`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Queries {
    /// Only the holder of the [`Listener`].
    InProcess,
    /// Also any program on this machine, at [`QUERY_PATH`].
    OverHttp,
}

impl Listener {
    /// Takes a free port, for the project in `dir`. The future serves it until it is dropped.
    ///
    /// It must be called within a tokio runtime.
    pub fn bind(dir: &Path, queries: Queries) -> io::Result<(Self, impl Future + use<>)> {
        let socket = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        socket.set_nonblocking(true)?;
        let listener = Self(Arc::new(Mutex::new(State {
            host: format!("http://{}", socket.local_addr()?),
            dir: std::path::absolute(dir)?,
            settings: Settings::default(),
            assets: None,
            log: Log::default(),
        })));
        let socket = tokio::net::TcpListener::from_std(socket)?;
        Ok((listener.clone(), http::serve(socket, listener, queries)))
    }

    /// The address that an SDK takes as its host.
    pub fn host(&self) -> String {
        self.state().host.clone()
    }

    /// Applies the query's settings, and tells what has arrived. A query that fails changes nothing.
    pub fn query(&self, query: Query) -> anyhow::Result<String> {
        let state = &mut *self.state();
        let assets = query.posthog_js.map(|path| Assets::at(&state.dir.join(path))).transpose()?;
        let arrived = match query.show {
            Some(number) => report::item(&state.log, number)?,
            None => report::overview(&state.log, &query.find.unwrap_or_default())?,
        };
        state.assets = assets.or(state.assets.take());
        if let Some(flags) = query.flags_on {
            state.settings.flags_on = flags;
        }
        state.settings.record = query.record.unwrap_or(state.settings.record);
        if query.clear == Some(true) {
            state.log = Log::default();
        }
        Ok(format!("Host: {}\n{}\n{arrived}", state.host, state.settings))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
