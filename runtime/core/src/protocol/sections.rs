//! The sections of a request that the runtime writes. One that has nothing to say is left out.

use preflow_prompt::PromptSet;

use super::text::{append, fenced, fenced_cause, fenced_value};
use crate::flow::plan::{GraphMode, Planning, Queued};
use crate::flow::table::{Flow, NodeId, Read, Task};
use crate::protocol::Expected;
use crate::schedule::{AgentContext, Job};
use crate::types::wording;

/// How many failures an `always` task is shown in full.
const MAX_FAILURES: usize = 20;

pub(super) struct Sections<'a> {
    pub(super) flow: &'a Flow,
    pub(super) set: &'a PromptSet,
    pub(super) task: &'a Task,
    pub(super) job: &'a Job,
    pub(super) agent_context: &'a AgentContext,
    pub(super) expected: Expected<'a>,
}

impl Sections<'_> {
    pub(super) fn write(&self, brief: &mut String) {
        let sections = [
            ("Contract", self.contract()),
            ("Values you read", self.values()),
            ("The value you own", self.owned()),
            ("The queue", self.expected.planning.map_or_else(Vec::new, |plan| self.queue(plan))),
            (
                "The planner's note",
                Vec::from_iter(self.agent_context.note.as_ref().map(|n| fenced("text", n))),
            ),
            ("Handoffs", self.handoffs()),
            ("Failures before this task", self.failures()),
            ("Questions and answers", self.dialogue()),
            ("Why the last attempt failed", self.last_failure()),
        ];
        for (title, parts) in sections.into_iter().filter(|(_, parts)| !parts.is_empty()) {
            append(brief, &format!("## {title}\n"));
            parts.iter().for_each(|part| append(brief, part));
        }
    }

    fn contract(&self) -> Vec<String> {
        let slots = self.task.reads.iter().map(|read| read.slot()).chain(self.task.owns);
        let mut lines = Vec::new();
        for line in slots.map(|slot| self.flow.contract(slot).line.as_str()) {
            if !lines.contains(&line) {
                lines.push(line);
            }
        }
        if lines.is_empty() {
            return Vec::new();
        }
        let lead = "Other tasks rely on these exact keys and fields. A field marked `?` may be left out.\n";
        vec![lead.to_owned(), lines.join("\n") + "\n"]
    }

    fn values(&self) -> Vec<String> {
        let value = |(read, value): (&Read, &Option<_>)| {
            let name = read.name(self.flow);
            let round = if matches!(read, Read::Prev(_)) { ", from the round before," } else { "" };
            match value.as_deref().map(crate::types::SharedValue::json) {
                Some(json) => format!("`{name}`{round} is:\n\n{}", fenced_value(json)),
                None => format!("`{name}`{round} is absent.\n"),
            }
        };
        self.task.reads.iter().zip(&self.job.reads).map(value).collect()
    }

    fn owned(&self) -> Vec<String> {
        match self.expected.key {
            Some((key, contract)) if self.expected.reports => vec![
                format!(
                    "The `value` of your report becomes `{key}`. It must fit this JSON Schema:\n"
                ),
                fenced("json", &contract.schema.to_string()),
            ],
            Some((key, _)) => vec![format!("Your whole reply becomes `{key}`.\n")],
            None => Vec::new(),
        }
    }

    fn queue(&self, planning: Planning<'_>) -> Vec<String> {
        let edges = match planning.mode {
            GraphMode::Typed => "The run keeps the order given below, whatever you say.",
            GraphMode::Planner => {
                "The run follows your order, but a task also always waits for the owners of what it reads."
            }
        };
        let lead = format!(
            "Add `\"queue\"` to your report: a list with an entry for each task that should run, such as \
             `{{\"task\": \"NAME\", \"after\": [\"NAME\"], \"note\": \"…\"}}`. `after` names the queued \
             tasks that it waits for. {edges} The task's agent gets your note word for word. Queue each \
             required task once, and leave out an optional one that has nothing to do. The tasks are:\n"
        );
        let tasks = planning.offered().zip(planning.own_queue());
        vec![lead, tasks.map(|(id, entry)| self.offer(id, &entry)).collect()]
    }

    fn offer(&self, id: NodeId, entry: &Queued) -> String {
        let node = self.flow.node(id);
        let prompt = self.set.task(self.flow.index().task_number[id as usize] as usize);
        let about = prompt
            .and_then(|prompt| prompt.frontmatter.description().or(prompt.frontmatter.label()));
        let optional = node.task().is_some_and(|task| task.optional);
        let mut facts = vec![if optional { "optional" } else { "required" }.to_owned()];
        facts.extend(node.scope.map(|block| format!("in `{}`", self.flow.node(block).name)));
        if !entry.after.is_empty() {
            let names: Vec<_> = entry.after.iter().map(|name| format!("`{name}`")).collect();
            facts.push(format!("after {}", names.join(", ")));
        }
        let words: Vec<_> = about.unwrap_or(node.description).split_whitespace().collect();
        let colon = if words.is_empty() { "" } else { ": " };
        format!("- `{}` ({}){colon}{}\n", node.name, facts.join("; "), words.join(" "))
    }

    fn handoffs(&self) -> Vec<String> {
        let cut = "The handoffs of more distant tasks are left out, to keep these within 64 KiB.\n";
        let handoffs = self.agent_context.handoffs.iter();
        (self.agent_context.handoffs_cut.then(|| cut.to_owned()).into_iter())
            .chain(
                handoffs.map(|(task, text)| format!("From `{task}`:\n\n{}", fenced("text", text))),
            )
            .collect()
    }

    fn failures(&self) -> Vec<String> {
        let failures = &self.job.failures;
        let each = failures.iter().take(MAX_FAILURES).map(|failure| {
            let effect =
                if failure.optional { "the run went on without it" } else { "the run has failed" };
            format!("`{}` failed, and {effect}:\n\n{}", failure.task, fenced_cause(&failure.cause))
        });
        let rest = failures.told().count.saturating_sub(MAX_FAILURES);
        let others = failures.iter().skip(MAX_FAILURES).map(|failure| &failure.task);
        let others = wording::list_of(rest, others);
        each.chain((rest > 0).then(|| format!("These failed too: {others}.\n"))).collect()
    }

    fn dialogue(&self) -> Vec<String> {
        let dialogue = self.agent_context.progress.dialogue.iter();
        dialogue
            .map(|turn| {
                let (asked, answer) = (turn.questions.join("\n"), &turn.answer);
                format!(
                    "You asked:\n\n{}\nThe answer:\n\n{}",
                    fenced("text", &asked),
                    fenced("text", answer)
                )
            })
            .collect()
    }

    fn last_failure(&self) -> Vec<String> {
        Vec::from_iter(self.agent_context.progress.failure.as_deref().map(fenced_cause))
    }
}
