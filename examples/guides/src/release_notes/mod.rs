//! The README's flow, with its mistake fixed. The README's picture is drawn from it.

preflow::flow! {
    program release_notes;

    struct Changes { features: Vec<String>, breaking: bool }

    task collect -> changes: Changes;
    task migration(changes) -> guide: String { when: changes.breaking }
    task proofread(changes, guide?) { edits }
}
