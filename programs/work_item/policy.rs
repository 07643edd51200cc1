//! Applies a policy to a change. The strictest rule that matches wins.

use anyhow::ensure;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::{ChangeReceipt, Decision, Policy, Rule, Surface};

/// A decision, and why it was made.
pub(super) struct Ruling {
    pub(super) decision: Decision,
    pub(super) reason: String,
}

/// `files` start at the top of the repository, and `folder` leads from there to where the user works.
pub(super) fn apply(
    policy: &Policy,
    folder: &str,
    files: &[String],
    receipt: Option<&ChangeReceipt>,
) -> anyhow::Result<Ruling> {
    let allow = |reason: &str| Ruling { decision: Decision::Allow, reason: reason.to_owned() };
    if policy.source.is_none() {
        return Ok(allow("no policy was given"));
    } else if files.is_empty() {
        return Ok(allow("no file changed"));
    }

    let mut rulings = Vec::new();
    let mut unnamed: Vec<&String> = files.iter().collect();
    for (number, rule) in (1..).zip(&policy.rules) {
        let matcher = matcher(&rule.paths)?;
        // A pattern may be meant from either place, and doubt must not let a change through.
        let folder = if rule.decision == Decision::Allow { "" } else { folder };
        let matches = |file: &&String| {
            let from_folder = file.strip_prefix(folder).filter(|_| !folder.is_empty());
            is_match(&matcher, file) || from_folder.is_some_and(|file| is_match(&matcher, file))
        };
        unnamed.retain(|file| !matches(file));
        let by_path = some_of(&files.iter().filter(matches).collect::<Vec<_>>());
        if let Some(cause) = by_path.or_else(|| declared_surface(rule, receipt)) {
            let reason = match &rule.reason {
                Some(reason) => format!("{reason} (rule {number} matches {cause})"),
                None => format!("rule {number} matches {cause}"),
            };
            rulings.push(Ruling { decision: rule.decision, reason });
        } else if receipt.is_none() && !rule.surfaces.is_empty() && rule.decision != Decision::Allow
        {
            // Otherwise, saying nothing would be the way round every rule on surfaces.
            let reason =
                format!("rule {number} is about risk surfaces, and the change has no receipt");
            rulings.push(Ruling { decision: Decision::RequireApproval, reason });
        }
    }
    if let Some(files) = some_of(&unnamed) {
        rulings
            .push(Ruling { decision: policy.default, reason: format!("no rule matches {files}") });
    }

    let decision = rulings.iter().map(|r| r.decision).max().unwrap_or(policy.default);
    let reasons = rulings.into_iter().filter(|ruling| ruling.decision == decision);
    Ok(Ruling {
        decision,
        reason: reasons.map(|ruling| ruling.reason).collect::<Vec<_>>().join("; "),
    })
}

/// Reads `patterns` as the lines of a .gitignore, and refuses those that could never match.
pub(super) fn matcher(patterns: &[String]) -> anyhow::Result<Gitignore> {
    let mut builder = GitignoreBuilder::new(".");
    // On macOS and Windows, `.GitHub` is the folder `.github`.
    builder.case_insensitive(true)?.allow_unclosed_class(false);
    for pattern in patterns {
        let pattern = pattern.trim();
        let inner = pattern.trim_start_matches('!').trim_matches('/');
        ensure!(
            !pattern.starts_with('#')
                && !pattern.contains('\\')
                && inner.split('/').all(|part| !matches!(part, "" | "." | "..")),
            "the pattern {pattern:?} can match no path; write it as in a .gitignore, such as \"infra/**\""
        );
        builder.add_line(None, pattern)?;
    }
    Ok(builder.build()?)
}

/// A submodule, or a link to a folder, is one path to git. So each path is tried as a folder too.
fn is_match(matcher: &Gitignore, file: &str) -> bool {
    matcher.matched_path_or_any_parents(file, true).is_ignore()
}

fn declared_surface(rule: &Rule, receipt: Option<&ChangeReceipt>) -> Option<String> {
    let risk = receipt?.risks.iter().find(|risk| rule.surfaces.contains(&risk.surface))?;
    Some(format!("the surface {}", risk.surface.name()))
}

fn some_of(files: &[&String]) -> Option<String> {
    match files {
        [] => None,
        [only] => Some((*only).clone()),
        [first, rest @ ..] => Some(format!("{first} and {} more", rest.len())),
    }
}

impl Surface {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::App => "app",
            Self::Deps => "deps",
            Self::Infra => "infra",
            Self::Auth => "auth",
            Self::Data => "data",
            Self::Ci => "ci",
        }
    }
}
