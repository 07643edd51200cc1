//! A person as the agent: each request is written to a file, and the task waits for its reply.

use std::io::Write;
use std::path::PathBuf;

use preflow_engine::agent::{Agent, Error, Reply, Request, Session};
use preflow_engine::sys::platform::files::{create_private_folder, private_file};

/// An agent that writes each request to `FOLDER/RUN/TASK.md`, for a person to take to any assistant.
#[derive(Clone, Debug)]
pub struct Manual {
    folder: PathBuf,
}

impl Manual {
    /// An agent that writes under this folder, which it makes when it first needs it.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into() }
    }
}

impl Agent for Manual {
    async fn reply(&self, request: &Request, _: &mut Session) -> Result<Reply, Error> {
        let folder = self.folder.join(request.run.to_string());
        // Brackets and `#` would have to be quoted in a shell.
        let name = request.task.to_string().replace(']', "").replace(['[', '#', '/'], ".");
        let file = folder.join(format!("{name}.md"));
        let write =
            |()| private_file().truncate(true).open(&file)?.write_all(request.text().as_bytes());
        match create_private_folder(&folder).and_then(write) {
            Ok(()) => Ok(Reply::Later(file)),
            Err(error) => {
                Err(Error::permanent(format!("cannot write {}: {error}", file.display())))
            }
        }
    }
}
