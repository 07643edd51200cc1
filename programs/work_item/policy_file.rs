//! Reads a policy from its TOML file. Whatever is in doubt is an error, since a rule that is
//! silently dropped lets a change through.

use anyhow::{Context as _, ensure};
use serde::Deserialize;

use super::{Context, Decision, Policy, Rule, Surface, policy};
use crate::text_file;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PolicyFile {
    default: Option<WrittenDecision>,
    #[serde(default)]
    rule: Vec<WrittenRule>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenRule {
    decision: WrittenDecision,
    #[serde(default)]
    paths: Vec<String>,
    #[serde(default)]
    surfaces: Vec<Surface>,
    reason: Option<String>,
}

/// A decision in any of the ways that people spell it.
#[derive(Deserialize)]
#[serde(try_from = "String")]
struct WrittenDecision(Decision);

impl TryFrom<String> for WrittenDecision {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match text.trim().to_ascii_lowercase().replace([' ', '-'], "_").as_str() {
            "allow" => Ok(Self(Decision::Allow)),
            "require_approval" => Ok(Self(Decision::RequireApproval)),
            "block" => Ok(Self(Decision::Block)),
            _ => Err(format!(
                "unknown decision {text:?}, expected `allow`, `require_approval` or `block`"
            )),
        }
    }
}

pub(super) fn read(cx: &Context) -> anyhow::Result<Policy> {
    let Some(source) = &cx.inputs().policy else {
        return Ok(Policy { source: None, default: Decision::Allow, rules: Vec::new() });
    };
    let path = cx.dir().join(source);
    let text = text_file::read(&path)
        .with_context(|| format!("cannot read the policy {}", path.display()))?;
    // The name goes into receipts that are published, so the folders stay out of it.
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    parse(name, &text).with_context(|| format!("the policy {} is broken", path.display()))
}

fn parse(name: String, text: &str) -> anyhow::Result<Policy> {
    let file: PolicyFile = toml::from_str(text)?;
    ensure!(
        file.default.is_some() || !file.rule.is_empty(),
        "it has no `[[rule]]` and no `default`; to allow everything, write `default = \"allow\"`"
    );
    let rules =
        (1..).zip(file.rule).map(|(n, rule)| check(rule).with_context(|| format!("rule {n}")));
    Ok(Policy {
        source: Some(name),
        default: file.default.map_or(Decision::Allow, |written| written.0),
        rules: rules.collect::<anyhow::Result<_>>()?,
    })
}

fn check(WrittenRule { decision, paths, surfaces, reason }: WrittenRule) -> anyhow::Result<Rule> {
    ensure!(
        !surfaces.is_empty() || paths.iter().any(|pattern| !pattern.trim().starts_with('!')),
        "it can match nothing; give it `paths` or `surfaces`"
    );
    ensure!(
        decision.0 != Decision::Allow || !paths.is_empty(),
        "an `allow` rule exempts files, so it needs `paths`"
    );
    policy::matcher(&paths)?;
    let reason = reason.filter(|reason| !reason.trim().is_empty());
    Ok(Rule { decision: decision.0, paths, surfaces, reason })
}
