//! A run's parameters go with many of its attempts, so they are encoded once.

use std::sync::Arc;

use preflow_core::flow::ParamsJson;
use preflow_core::types::Error;
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

/// The JSON of a [`ParamsJson`]. Clones share it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct EncodedParams(Arc<RawValue>);

impl EncodedParams {
    /// Encodes them.
    pub fn new(params: &ParamsJson) -> Result<Self, Error> {
        to_raw_value(params).map(|json| Self(json.into())).map_err(unfit)
    }

    /// Reads them back.
    pub fn decode(&self) -> Result<ParamsJson, Error> {
        serde_json::from_str(self.0.get()).map_err(unfit)
    }

    /// How many bytes they take.
    pub fn size(&self) -> usize {
        self.0.get().len()
    }
}

fn unfit(why: serde_json::Error) -> Error {
    Error::Invalid(format!("the run's inputs do not pass through JSON: {why}"))
}
