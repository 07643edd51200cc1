//! The three templates that surround every prompt.

use std::borrow::Cow;

use crate::File;

/// A template that surrounds every prompt. A program may bring its own in `agent/frame/`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Frame {
    /// How to answer.
    Report,
    /// The run's inputs.
    Task,
    /// Added to the task on resuming work that had begun.
    Continuation,
}

impl Frame {
    /// All three.
    pub const ALL: [Frame; 3] = [Frame::Report, Frame::Task, Frame::Continuation];

    /// Its name as a prompt, such as `frame/report`.
    pub fn name(self) -> &'static str {
        match self {
            Frame::Report => "frame/report",
            Frame::Task => "frame/task",
            Frame::Continuation => "frame/continuation",
        }
    }

    /// The file that serves a program which brings none.
    pub fn default_file(self) -> File {
        let text = match self {
            Frame::Report => include_str!("../frames/report.md"),
            Frame::Task => include_str!("../frames/task.md"),
            Frame::Continuation => include_str!("../frames/continuation.md"),
        };
        File {
            name: self.name().to_owned(),
            path: format!("<preflow>/{}.md", self.name()),
            text: Cow::Borrowed(text),
        }
    }
}
