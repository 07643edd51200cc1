//! Where a Temporal server is, and the connection to it.

use std::time::Duration;

use preflow_engine::driver::{Error, error};
use temporalio_client::envconfig::LoadClientConfigProfileOptions;
use temporalio_client::{Client, ClientOptions, Connection, ConnectionOptions};
use temporalio_common::envconfig::load_client_config_profile;

use crate::client::Temporal;

pub(crate) const DEFAULT_QUEUE: &str = "preflow";

/// How to reach a Temporal server.
///
/// What is not set here comes from where Temporal's own tools find it: `TEMPORAL_NAMESPACE`,
/// `TEMPORAL_API_KEY`, the `TEMPORAL_TLS*` variables and the profile in `temporal.toml`. To read none of
/// those, connect a client yourself and pass it to [`Temporal::new`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Server {
    address: String,
    namespace: Option<String>,
    queue: Option<String>,
}

impl Server {
    /// The server at `host:port`.
    pub fn at(address: impl Into<String>) -> Self {
        Self { address: address.into(), namespace: None, queue: None }
    }

    /// Sets the namespace.
    pub fn namespace(self, namespace: impl Into<String>) -> Self {
        Self { namespace: Some(namespace.into()), ..self }
    }

    /// Sets the task queue. The default is `TEMPORAL_TASK_QUEUE`, or else `preflow`.
    pub fn task_queue(self, queue: impl Into<String>) -> Self {
        Self { queue: Some(queue.into()), ..self }
    }

    /// Connects.
    ///
    /// # Errors
    ///
    /// [`Error::Unreachable`] if the settings are wrong or the server does not answer.
    pub async fn connect(self) -> Result<Temporal, Error> {
        let Self { address, namespace, queue } = self;
        let refuse = |error: &(dyn std::error::Error + 'static)| {
            Error::Unreachable(format!(
                "cannot connect to Temporal at {address}: {}",
                error::chain(error)
            ))
        };
        let mut profile =
            load_client_config_profile(LoadClientConfigProfileOptions::default(), None)
                .map_err(|e| refuse(&e))?;
        profile.address = Some(address.clone());
        let namespace =
            namespace.or(profile.namespace.take()).unwrap_or_else(|| "default".to_owned());
        let mut options = ConnectionOptions::try_from(profile).map_err(|e| refuse(&e))?;
        options.connect_timeout = Some(Duration::from_secs(10));
        let connection = Connection::connect(options).await.map_err(|e| refuse(&e))?;
        let client = Client::new(connection, ClientOptions::new(namespace).build())
            .map_err(|e| refuse(&e))?;
        let queue = queue.or_else(|| {
            std::env::var("TEMPORAL_TASK_QUEUE").ok().filter(|queue| !queue.is_empty())
        });
        Ok(Temporal::new(client, queue.unwrap_or_else(|| DEFAULT_QUEUE.to_owned())))
    }
}
