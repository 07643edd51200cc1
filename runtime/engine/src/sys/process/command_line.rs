//! A command as a user writes it: split into words, with its program found before anything runs.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use preflow_prompt::nearest;

use super::Env;
use crate::sys::platform::os::{EXTENSIONS, how_to_run, is_executable, split};

/// A program that exists, its arguments, and its whole environment.
#[derive(Clone, Debug)]
pub struct CommandLine {
    program: PathBuf,
    args: Vec<String>,
    env: Env,
}

/// Why a command line cannot be run.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct CommandLineError(String);

impl CommandLine {
    /// Splits a line into words as a POSIX shell would, but expands nothing, and finds its program. On
    /// Windows a `\` escapes nothing, and `npx` finds `npx.cmd`.
    ///
    /// A program with a `/` in its name is looked for from `base`, and any other on the `PATH` of
    /// `env`. It stays the same program in whatever folder it is then run.
    pub fn parse(line: &str, base: &Path, env: &Env) -> Result<Self, CommandLineError> {
        let words = split(line)
            .ok_or_else(|| CommandLineError(format!("a quote is left open in `{line}`")))?;
        let mut words = words.into_iter();
        let name = words.next().ok_or_else(|| CommandLineError("the command is empty".into()))?;
        Ok(Self::find(&name, base, env)?.args(words))
    }

    /// Finds one program, as [`parse`](Self::parse) does.
    pub fn find(name: &str, base: &Path, env: &Env) -> Result<Self, CommandLineError> {
        let base = std::path::absolute(base.join(".")).unwrap_or_else(|_| base.to_owned());
        let program = if name.contains(std::path::is_separator) {
            find_file(name, &base)
        } else {
            search(name, &base, env)
        };
        Ok(Self { program: program.map_err(CommandLineError)?, args: Vec::new(), env: env.clone() })
    }

    /// Adds arguments.
    #[must_use]
    pub fn args(mut self, args: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.args.extend(args.into_iter().map(Into::into));
        self
    }

    /// A command to set up and spawn.
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.args).env_clear().envs(self.env.iter());
        command
    }

    /// The program's file and its arguments.
    #[doc(hidden)]
    pub fn into_words(self) -> (PathBuf, Vec<String>) {
        (self.program, self.args)
    }

    /// The environment that the command is given.
    pub fn env(&self) -> &Env {
        &self.env
    }

    /// The program's own name, for messages. Arguments stay out of them, since they may hold keys.
    pub fn name(&self) -> std::borrow::Cow<'_, str> {
        self.program.file_name().unwrap_or_default().to_string_lossy()
    }
}

fn find_file(name: &str, base: &Path) -> Result<PathBuf, String> {
    if let Some(program) = executable(base, name) {
        return Ok(program);
    }
    let file: PathBuf = base.join(name).components().collect();
    if file.is_dir() {
        return Err(format!("`{name}` is a folder, not a command"));
    } else if file.exists() {
        return Err(format!("`{name}` is not executable; {}", how_to_run(name)));
    }
    let siblings = file.parent().map(names_in).unwrap_or_default();
    let wanted = file.file_name().unwrap_or_default().to_string_lossy();
    let meant = nearest(&wanted, siblings.iter().map(String::as_str)).map(|meant| {
        format!("; did you mean `{}`?", Path::new(name).with_file_name(meant).display())
    });
    Err(format!("there is no command at {}{}", file.display(), meant.unwrap_or_default()))
}

fn search(name: &str, base: &Path, env: &Env) -> Result<PathBuf, String> {
    let path = env.iter().find(|(name, _)| name.eq_ignore_ascii_case("PATH"));
    let folders = path.into_iter().flat_map(|(_, path)| env::split_paths(path));
    let folders: Vec<_> = folders.map(|folder| base.join(folder)).collect();
    if let Some(program) = folders.iter().find_map(|folder| executable(folder, name)) {
        return Ok(program);
    }
    let advice = if name.contains('=') {
        Some(format!("no shell is used, so set variables with `env {name} …`"))
    } else if base.join(name).is_file() {
        Some(format!("did you mean `./{name}`?"))
    } else {
        // Among thousands of commands, some name is the start or the end of any other.
        let known: Vec<_> = folders.iter().flat_map(|folder| names_in(folder)).collect();
        let alike = known.iter().filter(|known| known.len().abs_diff(name.len()) <= 2);
        nearest(name, alike.map(String::as_str)).map(|meant| format!("did you mean `{meant}`?"))
    };
    let advice = advice.map(|advice| format!("; {advice}")).unwrap_or_default();
    Err(format!("there is no command `{name}` on the PATH{advice}"))
}

fn executable(folder: &Path, name: &str) -> Option<PathBuf> {
    let mut files = EXTENSIONS.iter().map(|extension| folder.join(format!("{name}{extension}")));
    files.find(|file| is_executable(file))
}

fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
}
