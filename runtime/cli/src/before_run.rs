//! Lets a binary look at a new run of one of its programs, and complete its inputs, before any task starts.

use std::io::{self, IsTerminal};
use std::path::Path;

use console::style;
use preflow_core::flow::ParamKind;

use crate::failure::Failure;
use crate::params;
use crate::programs::{BeforeRun, NewRun};
use crate::terminal::output;

impl NewRun<'_> {
    pub(crate) fn show_to(&mut self, functions: &[BeforeRun]) -> Result<(), Failure> {
        let program = self.params.flow().name;
        functions.iter().filter(|(name, _)| *name == program).try_for_each(|(_, look)| look(self))
    }

    /// The folder that it works in.
    pub fn dir(&self) -> &Path {
        self.dir
    }

    /// The text of an input, or of its default.
    pub fn input(&self, name: &str) -> Option<String> {
        self.params.object(ParamKind::Inputs).get(name)?.as_str().map(str::to_owned)
    }

    /// Sets an input as `--input` would.
    pub fn set_input(&mut self, name: &str, text: &str) -> Result<(), Failure> {
        params::set(self.params, ParamKind::Inputs, name, text.into())?;
        self.params.fill_defaults();
        Ok(())
    }

    /// Asks for an input until the answer fits or is blank. With no terminal, and in a dry run, it asks nothing.
    pub fn ask_for(&mut self, name: &str, question: &str) {
        if self.is_dry || !(io::stdin().is_terminal() && io::stderr().is_terminal()) {
            return;
        }
        loop {
            output::open_question(&format!(
                "{} {question} ",
                style("?").for_stderr().yellow().bold()
            ));
            let line = io::stdin().lines().next().and_then(Result::ok);
            if line.is_none() {
                output::extend_question("\n");
            }
            output::close_question();
            let Some(line) = line.filter(|line| !line.trim().is_empty()) else { return };
            match self.set_input(name, line.trim()) {
                Ok(()) => return,
                Err(why) => _ = output::error(why),
            }
        }
    }
}
