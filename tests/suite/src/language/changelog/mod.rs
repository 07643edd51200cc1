//! Either-or owners, optional reads and `editors`.

use std::convert::Infallible;

preflow::flow! {
    /// Writes release notes for a range of commits.
    program changelog;

    inputs { range: String, audience: Audience = Users }
    traits { has_changelog: bool = false }
    flags  { translate: bool = false }

    enum Audience { Users, Developers }

    /// What changed between two releases.
    struct Changes { features: Vec<String>, fixes: Vec<String>, breaking: bool }
    struct Notes { title: String, body: String }

    task collect -> changes: Changes { run: collect }
    task extend(changes) -> notes: Notes { when: traits.has_changelog, edits }
    task draft(changes) -> notes: Notes { when: !traits.has_changelog, edits }
    task migration(changes) -> guide: String { when: changes.breaking }
    task translate(notes) { when: flags.translate, edits, optional }
    task proofread(notes, guide?) { after: [editors] }
    task report(notes) { sink }
}

async fn collect(cx: &Context) -> Result<Changes, Infallible> {
    let breaking = cx.inputs().range.ends_with(".0");
    Ok(Changes { features: vec!["export".into()], fixes: Vec::new(), breaking })
}
