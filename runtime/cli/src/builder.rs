//! The command line as a binary sets it up: its name, its programs and their state.

use std::fmt;
use std::process::ExitCode;

use clap::CommandFactory;
use preflow_engine::run::{AnyProgram, Program, Signature, with_state};

use crate::commands::{Root, dispatch, from_matches, parse_and_run};
use crate::extension::Extension;
use crate::failure::Failure;
use crate::programs::{BeforeRun, NewRun, Programs};

/// The command line of [`main`](crate::main), under a binary's own name, and for programs whose state is made at
/// start-up.
///
/// ```no_run
/// use std::sync::Arc;
///
/// preflow::flow! {
///     /// Says hello.
///     program hello { state: Arc<String> }
///
///     task greet -> greeting: String { run: greet }
/// }
///
/// async fn greet(cx: &Context) -> std::io::Result<String> {
///     Ok(format!("Hello from {}!", cx.state()))
/// }
///
/// fn main() -> std::process::ExitCode {
///     let region = Arc::new(std::env::var("REGION").unwrap_or_default());
///     preflow::cli::Cli::new("greeter", env!("CARGO_PKG_VERSION"))
///         .program_with_state(&PROGRAM, region)
///         .run()
/// }
/// ```
#[must_use = "a command line does nothing until it is run"]
pub struct Cli {
    pub(crate) command: clap::Command,
    pub(crate) programs: Vec<&'static dyn AnyProgram>,
    pub(crate) extensions: Vec<Extension>,
    pub(crate) before_run: Vec<BeforeRun>,
}

impl Cli {
    /// With no programs yet. `--version` prints the name and the version.
    pub fn new(name: &'static str, version: &'static str) -> Self {
        Self { command: Root::command().name(name).version(version), ..Self::of(&[]) }
    }

    /// Under preflow's own name and version.
    #[doc(hidden)]
    pub fn of(programs: &[&'static dyn AnyProgram]) -> Self {
        let (extensions, before_run) = Default::default();
        Self { command: Root::command(), programs: programs.to_vec(), extensions, before_run }
    }

    /// Adds a command.
    #[doc(hidden)]
    pub fn extend(mut self, extension: Extension) -> Self {
        self.extensions.push(extension);
        self
    }

    /// Has a function look at each new run of a program.
    #[doc(hidden)]
    pub fn before_run(
        mut self,
        program: &'static dyn AnyProgram,
        look: fn(&mut NewRun<'_>) -> Result<(), Failure>,
    ) -> Self {
        self.before_run.push((program.flow().name, look));
        self
    }

    /// Sets the first line of `--help`.
    pub fn about(self, about: &'static str) -> Self {
        Self { command: self.command.about(about), ..self }
    }

    /// Adds a program that has no state, or one that each run makes with `Default`.
    pub fn program(mut self, program: &'static dyn AnyProgram) -> Self {
        self.programs.push(program);
        self
    }

    /// Adds a program of which each run gets a clone of this state. The state is kept until the process ends.
    pub fn program_with_state<S: Signature<State: Clone>>(
        self,
        program: &'static Program<S>,
        state: S::State,
    ) -> Self {
        self.program(with_state(program, state))
    }

    /// Runs the command that the process was given, and returns its exit code.
    ///
    /// It blocks, and runs tasks on a tokio runtime of its own. It may be called from `#[tokio::main]`, as for a
    /// state that holds a pool of connections, provided that that runtime has other threads to serve the pool.
    pub fn run(self) -> ExitCode {
        let programs = Programs(&self.programs, &self.before_run);
        parse_and_run(self.command, programs, &self.extensions, |matches| {
            dispatch(from_matches::<Root>(matches)?.command, programs, &self.extensions)
        })
    }
}

impl fmt::Debug for Cli {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let programs = Vec::from_iter(Programs(&self.programs, &self.before_run).names());
        f.debug_struct("Cli")
            .field("name", &self.command.get_name())
            .field("programs", &programs)
            .finish()
    }
}
