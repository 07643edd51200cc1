//! A new run, as it leaves the host.

use preflow_core::coordinator::RunOptions;
use preflow_core::flow::table::Flow;
use preflow_core::flow::{ParamKind, Params, ParamsJson};
use preflow_core::types::{Error, REDACTED, RunId};

use crate::run::{Program, RunBuilder, Settings, Signature};

/// A run for workers to carry out. It holds no secret.
#[derive(Debug)]
pub struct RunRequest {
    /// Its flow.
    pub flow: &'static Flow,
    /// Its id.
    pub run: RunId,
    /// Its inputs, traits and flags.
    pub params: ParamsJson,
    /// The host's choices.
    pub options: RunOptions,
    /// Whether somebody stays to answer.
    pub wait_for_answers: bool,
}

impl RunRequest {
    /// Refuses a run that lacks anything but its secrets, which the workers give.
    pub fn new(run: RunId, mut params: Params, settings: &Settings) -> Result<Self, Error> {
        let (flow, redactor) = (params.flow(), params.redactor());
        for (id, _) in ParamKind::Inputs.slots(flow).filter(|(_, slot)| slot.is_secret()) {
            params.set_secret(id, REDACTED.into());
        }
        params.complete()?;
        params.preflight()?;
        let (params, options) = (params.to_json().redacted(&redactor), settings.run_options());
        Ok(Self { flow, run, params, options, wait_for_answers: !settings.stop_when_waiting })
    }

    /// The run that a builder has set up, and its program.
    pub async fn from_builder<S: Signature>(
        builder: RunBuilder<S>,
    ) -> Result<(&'static Program<S>, Self), Error> {
        let (program, run, params, settings) = builder.into_parts().await?;
        Ok((program, Self::new(run, params, &settings)?))
    }
}
