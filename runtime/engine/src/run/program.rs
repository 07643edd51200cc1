//! A compiled program, with its types and without them.

use std::panic::catch_unwind;
use std::path::Path;
use std::sync::Arc;

use preflow_core::flow::table::Flow;
use preflow_core::flow::{ParamKind, Params};
use preflow_core::types::{Error, SharedValue, error};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::agent::BoxFuture;
use crate::run::bindings::{Bindings, Call, Function, Returned};
use crate::run::context::AttemptEnv;
use crate::run::{Context, RunBuilder, Signature, Types};

/// A flow and its prompts, checked and ready to run. `flow!` makes one, as the static `PROGRAM`.
pub struct Program<S: Signature> {
    pub(crate) flow: Flow,
    pub(crate) bindings: Bindings<S>,
}

impl<S: Signature> Program<S> {
    #[doc(hidden)]
    pub const fn new(flow: Flow, bindings: Bindings<S>) -> Self {
        Self { flow, bindings }
    }

    /// Its name, spelled with `-`.
    pub fn name(&self) -> &'static str {
        self.flow.name
    }

    /// The doc comment on `program`.
    pub fn description(&self) -> &'static str {
        self.flow.description
    }

    /// Sets up a run. Nothing happens until it is started or awaited.
    pub fn run(&'static self, inputs: S::Inputs) -> RunBuilder<S> {
        RunBuilder::new(self, inputs)
    }

    /// Runs the program's `detect` on a folder, if it has one.
    pub(crate) fn detect(&self, dir: &Path) -> Result<Option<Map<String, Value>>, Error> {
        let Some(detect) = self.bindings.detect else { return Ok(None) };
        let traits =
            catch_unwind(|| detect(dir)).unwrap_or_else(|_| Err("`detect` panicked".into()));
        let traits = traits.map_err(|error| {
            let cause = error::chain(&*error);
            Error::Invalid(format!("cannot detect the traits of {}: {cause}", dir.display()))
        })?;
        members(&traits).map(Some)
    }

    /// Joins the program's functions to what one run was given.
    pub(crate) fn bind(
        &self,
        params: &Params,
        state: S::State,
    ) -> Result<Arc<dyn BoundFunctions>, Error> {
        let (inputs, traits, flags) = self.typed_params(params)?;
        Ok(Arc::new(Typed::<S> {
            functions: self.bindings.functions,
            inputs,
            traits,
            flags,
            state,
        }))
    }

    /// What a run was given, as the program's own types.
    pub(crate) fn typed_params(&self, params: &Params) -> Result<TypedParams<S>, Error> {
        let mut inputs = params.object(ParamKind::Inputs);
        inputs.extend(
            params.secrets().map(|(name, secret)| (name.to_owned(), secret.expose().into())),
        );
        let (traits, flags) = (params.object(ParamKind::Traits), params.object(ParamKind::Flags));
        Ok((from_members(inputs)?, from_members(traits)?, from_members(flags)?))
    }
}

/// A program's flow.
pub fn flow_of<S: Signature>(program: &Program<S>) -> &Flow {
    &program.flow
}

type TypedParams<S> = (<S as Types>::Inputs, <S as Types>::Traits, <S as Types>::Flags);

impl<S: Signature> std::fmt::Debug for Program<S> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Program").field("name", &self.name()).finish_non_exhaustive()
    }
}

/// `Inputs`, `Traits` or `Flags` as an object.
pub(crate) fn members(block: &impl Serialize) -> Result<Map<String, Value>, Error> {
    match preflow_core::types::to_json(block) {
        Ok(Value::Object(members)) => Ok(members),
        Ok(_) => Ok(Map::new()),
        Err(why) => {
            Err(Error::Invalid(format!("what the run was given does not survive JSON: {why}")))
        }
    }
}

fn from_members<T: DeserializeOwned>(members: Map<String, Value>) -> Result<T, Error> {
    serde_json::from_value(members.into()).map_err(|why| Error::Invalid(why.to_string()))
}

/// A program of any types, as the command line takes them. `&PROGRAM` is one, provided that its `state`,
/// if it has any, implements `Default`. Nothing else may implement this.
#[diagnostic::on_unimplemented(
    message = "the command line cannot run `{Self}`",
    label = "this must be the `PROGRAM` of a flow whose `state`, if it has one, implements `Default`",
    note = "the command line makes the state for each run with `Default::default()`",
    note = "implement `Default` for the state, or start the run yourself: `PROGRAM.run(inputs).state(state)`"
)]
pub trait AnyProgram: Sync {
    #[doc(hidden)]
    fn flow(&self) -> &Flow;

    #[doc(hidden)]
    fn detect_traits(&self, dir: &Path) -> Result<Option<Map<String, Value>>, Error>;

    #[doc(hidden)]
    fn bind_with_default_state(&self, params: &Params) -> Result<Arc<dyn BoundFunctions>, Error>;
}

#[diagnostic::do_not_recommend]
impl<S: Signature<State: Default>> AnyProgram for Program<S> {
    fn flow(&self) -> &Flow {
        &self.flow
    }

    fn detect_traits(&self, dir: &Path) -> Result<Option<Map<String, Value>>, Error> {
        self.detect(dir)
    }

    fn bind_with_default_state(&self, params: &Params) -> Result<Arc<dyn BoundFunctions>, Error> {
        self.bind(params, S::State::default())
    }
}

/// One run's inputs, traits, flags and state, as the program's Rust sees them.
pub(crate) struct Typed<S: Signature> {
    functions: &'static [Function<S>],
    pub(crate) inputs: S::Inputs,
    pub(crate) traits: S::Traits,
    pub(crate) flags: S::Flags,
    pub(crate) state: S::State,
}

/// A program's functions, ready to be called in one run. It keeps the rest of the runtime free of type
/// parameters, and so compiled once.
pub trait BoundFunctions: Send + Sync {
    /// Prepares a call of the function at this position.
    fn call(
        self: Arc<Self>,
        function: u32,
        env: AttemptEnv,
        reads: Vec<Option<Arc<SharedValue>>>,
    ) -> Called;
}

/// A call that has not begun.
pub enum Called {
    /// A future to await.
    Async(BoxFuture<'static, Returned>),
    /// A closure for a blocking thread.
    Blocking(Box<dyn FnOnce() -> Returned + Send>),
}

impl<S: Signature> BoundFunctions for Typed<S> {
    fn call(
        self: Arc<Self>,
        function: u32,
        env: AttemptEnv,
        reads: Vec<Option<Arc<SharedValue>>>,
    ) -> Called {
        let function = &self.functions[function as usize];
        let call = Call { context: Context { typed: self, env }, reads };
        match *function {
            Function::Async(function) => Called::Async(function(call)),
            Function::Blocking(function) => Called::Blocking(Box::new(move || function(call))),
        }
    }
}
