//! Two tasks that are each asked to write a file. Only one has `edits`.

preflow::flow! {
    /// Writes a file with leave, and then tries to without.
    program scribe;

    task editor { edits }
    task reader { after: [editor] }
}
