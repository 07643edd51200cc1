//! Gives the keys of the frontmatter their meaning.

use std::ops::Range;

use super::keys::{self, Key};
use super::split::{Parts, split};
use super::tool_map::{self, ToolMap};
use super::yaml::{self, Entry, Kind, Node};
use super::{Frontmatter, late};
use crate::diagnostic::{MAX_PER_FILE, clip};
use crate::source::Source;
use crate::template::Literal;
use crate::{Change, Code, Diagnostic, File, Fix, tools};

/// A value, and where it is written.
pub(crate) type Spanned<T> = (T, Range<usize>);

/// One file's frontmatter, with what only the checks need.
#[derive(Default)]
pub(crate) struct Header {
    pub(crate) frontmatter: Frontmatter,
    /// Where the template starts.
    pub(crate) body: usize,
    pub(crate) literal: Option<Literal>,
    /// Each rule of the scan that is waived, and why.
    pub(crate) waivers: Vec<Spanned<(String, String)>>,
    /// Each tool that is named as allowed.
    pub(super) granted: Vec<Spanned<String>>,
    /// Each tool that is named as disallowed.
    pub(super) denied: Vec<Spanned<String>>,
    /// It stands below a comment, and holds nothing but tool limits.
    pub(super) is_late: bool,
    pub(super) tools_at: Option<Range<usize>>,
    pub(super) disallowed_at: Option<Range<usize>>,
    pub(super) report_at: Option<Range<usize>>,
    pub(super) claims: Vec<Spanned<Claim>>,
}

/// What a graph key says about the task.
pub(super) enum Claim {
    Named(String),
    After(String),
    Planner(bool),
    Sink(bool),
    Optional(bool),
    Seeded(bool),
}

/// Reads the frontmatter of `source`. There is no header if it is too broken to say what the body means.
pub(crate) fn read(source: &Source<'_>, faults: &mut Vec<Diagnostic>) -> Option<Header> {
    let Some(parts) = split(source).map_err(|fault| faults.push(fault)).ok()? else {
        return Some(late::read(source, faults));
    };
    let entries = entries(source, &parts).map_err(|fault| faults.push(fault)).ok()?;
    let mut header = Header { body: parts.body, ..Header::default() };
    for entry in &entries {
        if faults.len() >= MAX_PER_FILE {
            break;
        }
        let name = clip(&entry.key);
        let fault = |code, message: String| source.fault(code, entry.span.clone(), message);
        match Key::parse(&entry.key) {
            Some(Key::Tools) if header.tools_at.is_some() => {
                faults.push(fault(Code::BrokenFrontmatter, twice(&name)))
            }
            Some(Key::DisallowedTools) if header.disallowed_at.is_some() => {
                faults.push(fault(Code::BrokenFrontmatter, twice(&name)));
            }
            Some(_) if entry.value.is_null() => {}
            // A number is a model's sampling seed.
            Some(Key::Seed) if entry.value.to_json().is_number() => header.keep(entry),
            Some(key) => {
                if header.set(key, entry).is_none() {
                    let message = format!("`{name}` has the wrong kind of value");
                    faults.push(
                        fault(Code::BadValue, message)
                            .with_label(format!("it takes {}", expected(key))),
                    );
                }
            }
            None if entry.key == "<<" => {
                faults.push(fault(
                    Code::BrokenFrontmatter,
                    "merge keys are not supported: write the keys out".to_owned(),
                ));
            }
            None => match keys::meant(&entry.key) {
                Some(meant) => faults.push(
                    fault(Code::MisspeltKey, format!("misspelt frontmatter key `{name}`"))
                        .with_label(format!("did you mean `{meant}`?"))
                        .with_fixes([Fix::write(entry.span.clone(), &meant)]),
                ),
                None => header.keep(entry),
            },
        }
    }
    Some(header)
}

fn twice(name: &str) -> String {
    format!("`{name}` is another spelling of a key that is given above")
}

fn entries(source: &Source<'_>, parts: &Parts) -> Result<Vec<Entry>, Diagnostic> {
    let yaml = &source.text[parts.yaml.clone()];
    let fault = match yaml::parse(yaml, parts.yaml.start) {
        Ok(None) => return Ok(Vec::new()),
        Ok(Some(Node { kind: Kind::Map(entries), .. })) => return Ok(entries),
        Ok(Some(Node { span, .. })) => source
            .fault(
                Code::BrokenFrontmatter,
                span,
                "the frontmatter is not a list of keys and values",
            )
            .with_label("expected `key: value`, with a space after the colon")
            .with_help("if the `---` above is a horizontal rule, write `***`"),
        Err(yaml::Fault { span, cause }) => source
            .fault(Code::BrokenFrontmatter, span, "the frontmatter is not valid YAML")
            .with_label(cause),
    };
    // Text that was copied from a web page has these, and nothing shows it.
    Err(if yaml.contains('\u{a0}') {
        let spaces = yaml.match_indices('\u{a0}').map(|(at, space)| {
            (parts.yaml.start + at..parts.yaml.start + at + space.len(), " ".to_owned())
        });
        let title = "Replace the no-break spaces".to_owned();
        fault
            .with_help("it holds no-break spaces (U+00A0); replace them with plain ones")
            .with_fixes([Fix { title, change: Change::Edit(spaces.collect()) }])
    } else {
        fault
    })
}

fn expected(key: Key<'_>) -> &'static str {
    match key {
        Key::Label | Key::Description => "text; put it in quotes",
        Key::ModelOf(_) | Key::EffortOf(_) | Key::Type => "a name",
        Key::Model | Key::Effort | Key::DependsOn => "a name or a list of names",
        Key::Tools => {
            "`a, b`, a list of names, or a map from names to `true`, `false` or their settings"
        }
        Key::DisallowedTools => "`a, b` or a list of names",
        Key::Literal => "`code`, `all` or a list of names",
        Key::Waive => "a map from each rule of the scan to the reason for waiving it",
        Key::Report | Key::Seed | Key::Sink | Key::Optional | Key::RunnerSeeded => {
            "`true` or `false`"
        }
    }
}

impl Header {
    /// Each task that `type` or `dependsOn` names, as it is written in `text`.
    pub(crate) fn named_tasks<'h>(
        &'h self,
        text: &'h str,
    ) -> impl Iterator<Item = Spanned<&'h str>> {
        self.claims.iter().filter_map(|(claim, span)| {
            let (Claim::Named(name) | Claim::After(name)) = claim else { return None };
            let start = span.start + text.get(span.clone())?.rfind(name.as_str())?;
            Some((name.as_str(), start..start + name.len()))
        })
    }

    fn keep(&mut self, entry: &Entry) {
        self.frontmatter.other.insert(entry.key.clone(), entry.value.to_json());
    }

    /// Gives nothing if the value is of the wrong kind.
    pub(super) fn set(&mut self, key: Key<'_>, Entry { value, span, .. }: &Entry) -> Option<()> {
        let text = || value.text().map(|text| text.trim().to_owned());
        let texts =
            || Some(items(value)?.into_iter().map(|(text, _)| text.to_owned()).collect::<Vec<_>>());
        let mut claim = |claim| self.claims.push((claim, span.start..value.span.end.max(span.end)));
        let frontmatter = &mut self.frontmatter;
        match key {
            Key::Label => frontmatter.label = Some(text()?),
            Key::Description => frontmatter.description = Some(text()?),
            Key::Model => frontmatter.model.hints = Some(texts()?),
            Key::Effort => frontmatter.effort.hints = Some(texts()?),
            Key::ModelOf(agent) => {
                drop(frontmatter.model.exact.insert(File::canonical_name(agent), text()?))
            }
            Key::EffortOf(agent) => {
                drop(frontmatter.effort.exact.insert(File::canonical_name(agent), text()?))
            }
            Key::Report => {
                (frontmatter.report, self.report_at) = (Some(value.switch()?), Some(span.clone()))
            }
            Key::Type => claim(Claim::Named(text()?)),
            Key::Seed => claim(Claim::Planner(value.switch()?)),
            Key::Sink => claim(Claim::Sink(value.switch()?)),
            Key::Optional => claim(Claim::Optional(value.switch()?)),
            Key::RunnerSeeded => claim(Claim::Seeded(value.switch()?)),
            Key::DependsOn => self
                .claims
                .extend(names(value)?.into_iter().map(|(name, at)| (Claim::After(name), at))),
            Key::Tools => {
                self.tools_at = Some(span.clone());
                self.set_tools(value)?;
            }
            Key::DisallowedTools => {
                self.disallowed_at = Some(span.clone());
                self.deny(names(value)?);
            }
            Key::Literal => {
                // If the value is wrong, the tags that it was to keep are not reported as well.
                self.literal = Some(Literal::All);
                self.literal = Some(match value.text() {
                    Some("code") => Literal::Code,
                    Some("all") => Literal::All,
                    Some(_) => return None,
                    None => Literal::Names(texts()?.into_iter().collect()),
                });
            }
            Key::Waive => {
                let Kind::Map(entries) = &value.kind else { return None };
                for Entry { key, span, value } in entries {
                    let reason = value
                        .text()
                        .map(str::trim)
                        .filter(|text| !text.is_empty() && value.switch().is_none())?;
                    self.waivers.push(((key.clone(), reason.to_owned()), span.clone()));
                }
            }
        }
        Some(())
    }

    fn set_tools(&mut self, value: &Node) -> Option<()> {
        let ToolMap { on, off, is_complete } = match &value.kind {
            Kind::Map(entries) => tool_map::read(entries)?,
            _ => ToolMap { on: names(value)?, off: Vec::new(), is_complete: true },
        };
        if is_complete {
            self.frontmatter.tools.allow_only(on.iter().map(|(name, _)| name.clone()));
        }
        self.granted = on;
        self.deny(off);
        Some(())
    }

    fn deny(&mut self, names: Vec<Spanned<String>>) {
        self.frontmatter.tools.disallow(names.iter().map(|(name, _)| name.clone()));
        self.denied.extend(names);
    }
}

/// One text, or each of a list.
fn items(value: &Node) -> Option<Vec<Spanned<&str>>> {
    let nodes = match &value.kind {
        Kind::List(items) => items.as_slice(),
        _ => std::slice::from_ref(value),
    };
    nodes.iter().map(|node| Some((node.text()?, node.span.clone()))).collect()
}

/// The names in `a, b`, `a b` or a list.
fn names(value: &Node) -> Option<Vec<Spanned<String>>> {
    let mut names = Vec::new();
    for (text, span) in items(value)? {
        // Only in a plain scalar on one line does a name's place in the text give its place in the file.
        let is_verbatim = text.len() == span.len();
        names.extend(tools::split_names(text).into_iter().map(|name| {
            let at = if is_verbatim {
                span.start + name.start..span.start + name.end
            } else {
                span.clone()
            };
            (text[name].to_owned(), at)
        }));
    }
    Some(names)
}
