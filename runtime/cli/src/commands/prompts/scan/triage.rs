//! Asks an agent for its opinion of each finding. The opinion is only ever a note beside it.

use std::fmt;
use std::time::Duration;

use preflow_core::protocol::{Reply, Request};
use preflow_core::types::fenced;
use preflow_core::types::{TaskId, wording};
use preflow_engine::agent::{Agent, AnyAgent, Session};
use preflow_prompt::{Frontmatter, Tools};
use preflow_scan::redact;
use serde::{Deserialize, Serialize};

use super::Found;
use crate::terminal::{output, sanitize};

const TIMEOUT: Duration = Duration::from_secs(300);

/// How many lines on either side of a finding the agent sees.
const CONTEXT_LINES: usize = 10;

#[derive(Deserialize, Serialize)]
pub(super) struct Opinion {
    verdict: Verdict,
    #[serde(default)]
    reason: String,
}

#[derive(Debug, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
enum Verdict {
    Real,
    Harmless,
    Unsure,
}

impl fmt::Display for Opinion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", format!("{:?}", self.verdict).to_lowercase(), self.reason)
    }
}

/// Each finding gets a request of its own, so that the text of one cannot sway the verdict on another.
pub(super) async fn annotate(agent: &AnyAgent, found: &mut [Found<'_>]) {
    for file in found.chunk_by_mut(|a, b| std::ptr::eq(a.file, b.file)) {
        let text = redact(&file[0].file.text);
        for found in file {
            match ask(agent, &request(found, &text)).await {
                Ok(reply) => found.opinion = opinion(&reply),
                Err(cause) => return output::warn(&format!("the triage stopped: {cause}")),
            }
            if found.opinion.is_none() {
                output::warn(&format!(
                    "the agent gave no verdict on {}:{}",
                    found.file.path, found.finding.line
                ));
            }
        }
    }
}

fn request(Found { finding, .. }: &Found<'_>, text: &str) -> Request {
    let summary = format!(
        "rule: {}\nmessage: {}\nline {}: {}",
        finding.rule.id(),
        finding.message,
        finding.line,
        finding.excerpt
    );
    let near = (1..)
        .zip(text.split('\n'))
        .filter(|(number, _)| finding.line.abs_diff(*number) <= CONTEXT_LINES);
    let lines: String =
        near.map(|(number, line)| format!("{number}: {}\n", wording::shorten(line, 500))).collect();
    let brief = format!(
        "## The finding\n\n{}\n## The lines around it\n\n{}",
        fenced("text", &summary),
        fenced("text", &lines)
    );
    let mut request = Request::new(
        TaskId::new("triage", Vec::new()),
        include_str!("triage.md").to_owned(),
        brief,
    );
    request.frontmatter = Frontmatter::with_tools(Tools::new(Some(Vec::new()), Vec::new())).into();
    request
}

async fn ask(agent: &AnyAgent, request: &Request) -> Result<String, String> {
    let mut session = Session::default();
    let reply = tokio::time::timeout(TIMEOUT, agent.reply(request, &mut session)).await;
    agent.close(&mut session).await;
    match reply
        .map_err(|_| "the agent did not answer in time")?
        .map_err(|error| error.to_string())?
    {
        Reply::Text(text) | Reply::CutOff(text) => Ok(text),
        _ => Err("it needs an agent that answers at once".to_owned()),
    }
}

/// The last JSON object with a verdict, looked for among the last few of the reply.
fn opinion(reply: &str) -> Option<Opinion> {
    let parse = |(at, _)| serde_json::Deserializer::from_str(&reply[at..]).into_iter().next()?.ok();
    let Opinion { verdict, reason } = reply.rmatch_indices('{').take(64).find_map(parse)?;
    Some(Opinion { verdict, reason: wording::shorten(&sanitize::line(&reason), 400) })
}
