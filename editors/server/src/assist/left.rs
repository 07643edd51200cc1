//! Finds the places that a rename leaves as they are, and says so.
//!
//! The server knows no Rust types. It lists each place that names a field, a variant or a task as Rust would.

use std::collections::BTreeSet;

use preflow_build::editor::{Analysis, Description, Role};

use super::Place;
use crate::text::Unit;
use crate::tokens::{Kind, Token, tokens};
use crate::workspace::{Program, Source, Workspace};

#[derive(Default)]
pub(super) struct Left {
    /// In Rust outside the flow.
    rust: Vec<Place>,
    /// In a project's config.
    config: Vec<Place>,
    /// In the overrides of the home folder.
    pub(super) overrides: Vec<Place>,
    /// In a prompt with an error, past which the checker may not have read.
    unread: Vec<Place>,
}

impl Left {
    pub(super) fn find(
        workspace: &Workspace,
        source: &Source,
        flow: &Analysis,
        old: &Description,
    ) -> Self {
        let (mut left, program) = (Self::default(), flow.name());
        let module = program.replace('-', "_");
        for (root, file) in workspace.rust_files() {
            let Some(text) = workspace.files.text(file) else { continue };
            let mentions = |word: &String| text.body.contains(word.as_str());
            let is_near = root == source.root
                || mentions(&module)
                || old.role != Role::Key && old.holders.iter().any(mentions);
            if !is_near || !mentions(&old.name) && !mentions(&old.spelling) {
                continue;
            }
            // Each flow knows what the names in it stand for. Of another's, only an `extern` or an argument can be ours.
            let parsed = workspace.files.rust(file);
            let is_spoken_for = |at: usize| {
                parsed.iter().flat_map(|it| &it.flows).filter(|it| it.span.contains(&at)).any(
                    |other| {
                        let found = other
                            .occurrence_at(at)
                            .filter(|it| !it.is_argument())
                            .and_then(|it| other.describe(it.symbol));
                        std::ptr::eq(other, flow) || found.is_some_and(|it| !it.is_extern)
                    },
                )
            };
            let uses =
                uses_in(&text.body, old).into_iter().filter(|token| !is_spoken_for(token.start));
            left.rust.extend(uses.map(|token| (file.to_owned(), token.span())));
        }
        for file in
            workspace.configs.iter().filter(|_| matches!(old.role, Role::Task | Role::Parameter))
        {
            let Some(text) = workspace.files.text(file) else { continue };
            let is_it = |word: &str| word.replace('-', "_") == old.name;
            let mut start = 0;
            for line in text
                .body
                .split_inclusive('\n')
                .filter(|_| text.body.contains(&program) || text.body.contains(&module))
            {
                let key = line.split_once('=').map_or("", |(key, _)| key);
                left.config.extend(
                    key.split(['.', '"', '/', ' '])
                        .any(is_it)
                        .then(|| (file.clone(), start..start)),
                );
                start += line.len();
            }
        }
        left
    }

    /// Adds each of the program's prompts that has an error.
    pub(super) fn add_unread(&mut self, workspace: &Workspace, program: &Program) {
        let errors =
            workspace.problems().into_iter().filter(|it| it.is_error && it.of_prompt.is_some());
        let errors = errors.filter(|it| program.prompt_at(&it.file, &workspace.files).is_some());
        self.unread.extend(errors.map(|it| (it.file.clone(), it.span.clone().unwrap_or_default())));
    }

    pub(super) fn is_empty(&self) -> bool {
        [&self.rust, &self.config, &self.overrides, &self.unread].iter().all(|it| it.is_empty())
    }
}

/// The tokens of a Rust file that may name it.
fn uses_in<'a>(text: &'a str, old: &Description) -> Vec<Token<'a>> {
    let all = Vec::from_iter(tokens(text).filter(|token| token.kind != Kind::Comment));
    let word = |at: Option<usize>| at.and_then(|at| all.get(at)).map_or("", |token| token.text);
    // For each open bracket, whether it is the brace of a struct that has the field.
    let (mut brackets, mut uses) = (Vec::new(), Vec::new());
    for (at, token) in all.iter().enumerate() {
        let [earlier, before, after] =
            [at.checked_sub(2), at.checked_sub(1), Some(at + 1)].map(word);
        match token.text {
            "(" | "[" => brackets.push(false),
            "{" => brackets.push(before == "Self" || old.holders.iter().any(|it| it == before)),
            ")" | "]" | "}" => drop(brackets.pop()),
            _ => {}
        }
        let is_name = token.text.trim_start_matches("r#") == old.name;
        let is_accessed = before == "." && earlier != "." && after != "(";
        let is_member = brackets.last() == Some(&true)
            && matches!(before, "{" | "," | "ref" | "mut" | "pub" | "]")
            && matches!(after, ":" | "," | "}");
        let is_quoted = || {
            let last = token.content().and_then(|text| text.rsplit('/').next());
            last.is_some_and(|it| it == old.name || it == old.spelling)
        };
        let is_use = match old.role {
            Role::Field | Role::Key => is_name && (is_accessed || is_member),
            Role::Parameter => is_name && (is_accessed || is_member) || is_quoted(),
            Role::Variant => is_name,
            Role::Template => {
                is_name && (after == "(" || before == ":") && !matches!(before, "." | "fn")
            }
            Role::Task | Role::Tool => is_quoted(),
            Role::Item | Role::Prompt | Role::Type => false,
        };
        uses.extend(is_use.then_some(*token));
    }
    uses
}

/// What to tell the user, once `old` has this `name`, and this `spelling` outside Rust.
pub(super) fn report(
    workspace: &Workspace,
    old: &Description,
    name: &str,
    spelling: &str,
    left: &Left,
) -> Option<String> {
    let place = |(file, span): &Place| {
        let line =
            workspace.files.text(file).map_or(0, |text| text.position(span.start, Unit::Utf8).0);
        (workspace.shown(file), line + 1)
    };
    let listed = |(what, places): (&str, &Vec<Place>)| {
        let places = BTreeSet::from_iter(places.iter().map(place));
        let places = Vec::from_iter(places.iter().map(|(file, line)| format!("{file}:{line}")));
        (!places.is_empty()).then(|| format!("{what}: {}.", places.join(", ")))
    };
    let groups = [
        ("It left this Rust, which may use the old name", &left.rust),
        ("It left this config", &left.config),
        ("It left these overrides, which other projects may share", &left.overrides),
        ("It may have missed a use in these prompts, which have errors", &left.unread),
    ];
    let stored = (old.spelling != spelling).then(|| stored_runs(old)).flatten();
    let notes = Vec::from_iter(groups.into_iter().filter_map(listed).chain(stored));
    (!notes.is_empty()).then(|| {
        format!(
            "preflow renamed `{}` to `{name}` in the flow and its prompts.\n{}",
            old.name,
            notes.join("\n")
        )
    })
}

/// What the rename does to a run that was stored before it.
fn stored_runs(Description { role, spelling, .. }: &Description) -> Option<String> {
    let keep = format!("`#[serde(rename = \"{spelling}\")]` keeps the stored name.");
    Some(match role {
        Role::Task => "A stored run that has finished this task will do it again on a resume, and needs `--from` if a later task has finished too.".to_owned(),
        Role::Key => "A stored run in which a task has made or read this key needs `--from` to resume.".to_owned(),
        Role::Item => "A stored run that has finished a task of this block needs `--from` to resume.".to_owned(),
        Role::Parameter => "A stored run may not resume, and the command line takes the new name.".to_owned(),
        Role::Field | Role::Variant => format!("A stored run that holds such a value will not resume as it is. {keep}"),
        Role::Prompt | Role::Template | Role::Tool | Role::Type => return None,
    })
}
