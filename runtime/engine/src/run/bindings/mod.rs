//! The typed half of what `flow!` emits: the few functions that join a user's Rust to the tables.

mod call_checks;
mod call_types;
mod tools;

use std::future::Future;
use std::marker::PhantomData;
use std::path::Path;
use std::sync::Arc;

use preflow_core::flow::table::SlotId;
use preflow_core::types::{Data, Secret, SharedValue};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

pub use self::call_checks::{Callee, CalleeInfo, Fault, Link, Need};
pub use self::call_types::{
    ForNoState, FromPart, GivesState, NoResult, Returns, States, Takes, TakesText, Yields,
    argument, literal, text,
};
pub use self::tools::{CheckOutcome, ToolOutcome, checked, tool_json, tool_outcome, tool_text};
use crate::run::Context;
use crate::run::bound::BoundFunctions;
pub use crate::run::bound::Caller;
pub use crate::run::flow_of;

pub use preflow_core::types::BoxError;

pub use crate::agent::BoxFuture;

/// What a Rust task returned: the value of its key, if it owns one.
pub type Returned = Result<Option<SharedValue>, BoxError>;

/// The types of one program. Only `flow!` may implement this, since it may gain items.
pub trait Types {
    /// The `inputs` block.
    type Inputs: Serialize + DeserializeOwned + Send + Sync;
    /// The `traits` block.
    type Traits: Serialize + DeserializeOwned + Send + Sync;
    /// The `flags` block.
    type Flags: Serialize + DeserializeOwned + Send + Sync;
    /// The keys of a finished run.
    type Values: Serialize + Send + Sync;
    /// A struct with a [`Key`](crate::run::Key) for each field of `Values`.
    type Keys;
    /// The same types as its tasks see them, which is without the untrusted inputs and traits.
    #[doc(hidden)]
    type Seen: Types<State = Self::State>;
    /// The host's `state`, or `()`.
    type State: Send + Sync;
}

/// The [`Types`] of a program that can be run, which is the bound for code that takes any program.
// Were `'static` asked of `Types` itself, rustc could not prove a future to be `Send` when the state has a
// lifetime in its type, as `Arc<dyn Trait>` does.
pub trait Signature: Types + Sized + 'static {}

impl<S: Types + 'static> Signature for S {}

/// A program's functions.
pub struct Bindings<S: Signature> {
    /// What [`Task::function`](preflow_core::flow::table::Task::function) points into. Tasks may share one.
    pub functions: &'static [Function<S::Seen>],
    /// What [`Call::position`](preflow_core::flow::table::Call::position) points into.
    pub callees: &'static [BindCallee<S::Seen>],
    /// Calls the program's `detect`.
    pub detect: Option<Detect>,
    /// The secret inputs, in the order of their slots.
    pub secrets: fn(&S::Inputs) -> Vec<Option<&Secret>>,
    /// Builds `Keys`.
    pub keys: fn() -> S::Keys,
    /// Builds `Values`.
    pub values: fn(&Keys<'_>) -> Result<S::Values, BoxError>,
}

pub(super) type BindCallee<S> = fn(Caller<S>) -> Arc<dyn BoundFunctions>;

pub(super) type Detect = fn(&Path) -> Result<Map<String, Value>, BoxError>;

/// Calls the function named by a `run:` or a `check:`.
pub enum Function<S: Signature> {
    /// `run: path`.
    Async(fn(Call<S>) -> BoxFuture<'static, Returned>),
    /// `run: blocking path`.
    Blocking(fn(Call<S>) -> Returned),
}

/// The arguments of one call of a Rust task.
pub struct Call<S: Signature> {
    /// The first argument.
    pub context: Context<S>,
    pub(crate) reads: Vec<Option<Arc<SharedValue>>>,
}

impl<S: Signature> Call<S> {
    /// The plain read at this position.
    pub fn plain<T: Data>(&self, position: usize) -> Result<&T, BoxError> {
        self.optional(position)?.ok_or_else(|| "a value that it reads is absent".into())
    }

    /// The arguments of a tool, as a value of its own.
    pub fn arguments<T: Data>(&self) -> Result<T, BoxError> {
        let arguments =
            self.reads.first().and_then(Option::as_deref).ok_or("it has no arguments")?;
        Ok(T::deserialize(arguments.json())?)
    }

    /// The `?` or `prev` read at this position.
    pub fn optional<T: Data>(&self, position: usize) -> Result<Option<&T>, BoxError> {
        self.reads.get(position).and_then(Option::as_deref).map(SharedValue::typed).transpose()
    }
}

/// Learns the type of a parameter of a task's function, and checks that it borrows its read.
///
/// Left to itself, rustc advises a `.clone()` or an `.expect()`, for which a flow has no place. No
/// trait can pass the read on, since that would lose coercions such as `&String` to `&str`.
pub struct Parameter<P>(PhantomData<fn(P) -> P>);

impl<P> Parameter<P> {
    /// One whose type is yet to be inferred.
    pub fn unknown() -> Self {
        Self(PhantomData)
    }

    /// Stands for the argument in a branch that is never taken, which gives `P` its type.
    pub fn infer(&self) -> P {
        unreachable!("only the type of this call is used")
    }
}

// With the bounds on the `impl`s, a mistake leaves the argument with no type, and so is one error.
impl<P> Parameter<P>
where
    Self: PlainRead,
{
    /// Builds if `P` suits a plain read.
    pub fn plain(&self) {}
}

impl<P> Parameter<P>
where
    Self: OptionalRead,
{
    /// Passes on a `?` or `prev` read, and builds if `P` suits one.
    pub fn optional<T>(&self, read: T) -> T {
        read
    }
}

/// A parameter that can take a plain read.
#[diagnostic::on_unimplemented(
    message = "this task's function must take this read by reference",
    label = "it is passed as a `&_`",
    note = "other tasks may read the same value: add `&` to the parameter's type, and clone it there if need be"
)]
pub trait PlainRead {}

impl<T: ?Sized> PlainRead for Parameter<&T> {}
impl<T: ?Sized> PlainRead for Parameter<*const T> {}

/// A parameter that can take a `?` or `prev` read.
#[diagnostic::on_unimplemented(
    message = "this task's function must take this read as an `Option<&_>`",
    label = "it may be absent"
)]
pub trait OptionalRead {}

impl<T: ?Sized> OptionalRead for Parameter<Option<&T>> {}

/// What the function of a `run:` returns. The trait is there for its error message.
#[diagnostic::on_unimplemented(
    message = "this task's function is not an `async fn`",
    label = "it returns `{Self}` at once",
    note = "make it `async`, or write `run: blocking` before its name"
)]
pub trait Pending: Future {}

#[diagnostic::do_not_recommend]
impl<F: Future> Pending for F {}

/// Passes on the future of a Rust task.
pub fn awaited<F: Pending>(future: F) -> F {
    future
}

/// What a Rust task whose key is a `T` comes to.
#[diagnostic::on_unimplemented(
    message = "this task's function must give a `Result<{T}, _>`",
    label = "it gives `{Self}`",
    note = "any error type that converts to `Box<dyn Error + Send + Sync>` will do, such as `anyhow::Error`",
    note = "a task with no `-> key` gives `()`, and the function of a `run: blocking` is not `async`"
)]
pub trait Outcome<T> {
    /// The same, with the error boxed.
    fn boxed(self) -> Result<T, BoxError>;
}

#[diagnostic::do_not_recommend]
impl<T, E: Into<BoxError>> Outcome<T> for Result<T, E> {
    fn boxed(self) -> Result<T, BoxError> {
        self.map_err(Into::into)
    }
}

/// The result of a Rust task, with its error boxed.
pub fn outcome<T, R: Outcome<T>>(result: R) -> Result<T, BoxError> {
    result.boxed()
}

/// The result of a `detect`, with its error boxed.
pub fn detected<T, E: Into<BoxError>>(result: Result<T, E>) -> Result<T, BoxError> {
    result.map_err(Into::into)
}

/// Detected traits as the runtime takes them.
pub fn traits(traits: &impl Serialize) -> Result<Map<String, Value>, BoxError> {
    Ok(crate::run::program::members(traits)?)
}

/// The result of a Rust task that owns a key.
pub fn owned<T: Data>(value: T) -> Returned {
    SharedValue::of(&value).map(Some)
}

/// Gives the stubs of a flow with errors a type that rustc is silent about: `[(); ERROR]::Broken`.
pub trait Stub {
    /// Never reached, since the length is an error.
    type Broken;
}

impl<const N: usize> Stub for [(); N] {
    type Broken = ();
}

/// The slots of a finished run, outside any block.
pub struct Keys<'a>(pub(crate) &'a dyn Fn(SlotId) -> Option<&'a Value>);

impl Keys<'_> {
    /// A key that the proof says is sure.
    pub fn sure<T: Data>(&self, slot: SlotId) -> Result<T, BoxError> {
        self.maybe(slot)?.ok_or_else(|| "a key that is sure has no value".into())
    }

    /// Any other key.
    pub fn maybe<T: Data>(&self, slot: SlotId) -> Result<Option<T>, BoxError> {
        Ok((self.0)(slot).map(T::deserialize).transpose()?)
    }
}

/// A value as JSON, for a default or a field of a view. What cannot be JSON is null.
pub fn json<T: Serialize + ?Sized>(value: &T) -> Value {
    preflow_core::types::to_json(value).unwrap_or_default()
}

/// Looks into the JSON of an `extern` type through the type itself.
pub fn view<T: Data>(json: &Value, look: fn(&T) -> Value) -> Value {
    T::deserialize(json).map_or(Value::Null, |value| look(&value))
}

/// The view of a struct.
pub fn fields<const N: usize>(fields: [(&str, Value); N]) -> Value {
    Value::Object(fields.into_iter().map(|(name, value)| (name.to_owned(), value)).collect())
}

/// Renders the `template` item at this position, as the run has loaded it.
pub fn render<S: Signature>(
    context: &Context<S>,
    template: usize,
    value: &impl Serialize,
) -> Result<String, preflow_core::types::Error> {
    context.render(template, value)
}
