//! The sections of a request that the runtime writes. One that has nothing to say is left out.

use std::collections::HashSet;

use preflow_prompt::PromptSet;

use super::sent::{LONG, Sent, Shown};
use super::text::{append, fenced_cause};
use crate::flow::contract::Details;
use crate::flow::plan::{GraphMode, Planning, Queued};
use crate::flow::prompts;
use crate::flow::table::{Flow, Kind, NodeId, Pace, Read, Task};
use crate::protocol::Expected;
use crate::schedule::{AgentContext, Answered, EarlierAnswer, Job};
use crate::types::{SharedValue, fenced, wording};

/// How many failures an `always` task is shown in full.
const MAX_FAILURES: usize = 20;

pub(super) struct Sections<'a> {
    pub(super) flow: &'a Flow,
    pub(super) set: &'a PromptSet,
    pub(super) task: &'a Task,
    pub(super) job: &'a Job,
    /// The blocks around the task, from the outermost inwards.
    pub(super) blocks: &'a [NodeId],
    pub(super) agent_context: &'a AgentContext,
    pub(super) expected: Expected<'a>,
}

/// How many blocks lie around a value. Every item and round of the blocks further in shares it.
pub(super) fn depth(flow: &Flow, read: Read) -> usize {
    flow.slot(read.slot()).scope.map_or(0, |block| flow.outwards(block).count())
}

fn write<const N: usize>(sections: [(&str, Vec<String>); N]) -> String {
    let mut text = String::new();
    for (title, parts) in sections.into_iter().filter(|(_, parts)| !parts.is_empty()) {
        append(&mut text, &format!("## {title}\n"));
        parts.iter().for_each(|part| append(&mut text, part));
    }
    text
}

impl<'a> Sections<'a> {
    /// The sections at each depth: what the whole run shares, and then what each block adds.
    pub(super) fn by_depth(&self, sent: &mut Sent<'a>) -> Vec<String> {
        let mut handoffs = self.handoffs().into_iter();
        let mut handoffs = || handoffs.next().unwrap_or_default();
        let note = self.agent_context.note.as_ref().map(|note| fenced("text", note));
        let mut texts = vec![write([
            ("Contract", self.contract()),
            ("Values you read", self.values(0, sent)),
            ("The value you own", self.owned()),
            ("The queue", self.expected.planning.map_or_else(Vec::new, |plan| self.queue(plan))),
            ("The planner's note", Vec::from_iter(note)),
            ("Handoffs", handoffs()),
        ])];
        for (depth, &block) in (1..).zip(self.blocks) {
            let (earlier, own) = match self.flow.node(block).kind {
                Kind::For { pace: Pace::InOrder, .. } => {
                    ("Handoffs of the items so far", "Values of this item")
                }
                Kind::For { .. } => ("Handoffs within this item", "Values of this item"),
                _ => ("Handoffs of the rounds so far", "Values of this round"),
            };
            // A round's handoffs begin with those of the round before, so they go first.
            texts.push(write([(earlier, handoffs()), (own, self.values(depth, sent))]));
        }
        texts
    }

    /// The sections that may differ with each attempt. `is_answer_sent` if a frame has the last answer.
    pub(super) fn of_attempt(&self, is_answer_sent: bool) -> String {
        write([
            ("Failures before this task", self.failures()),
            ("Answers in earlier rounds", self.earlier_answers()),
            ("Questions and answers", self.dialogue(is_answer_sent)),
            ("Why the last attempt failed", self.last_failure()),
        ])
    }

    fn contract(&self) -> Vec<String> {
        let slots = self.task.reads.iter().map(|read| read.slot()).chain(self.task.owns);
        let mut lines = Vec::new();
        for line in slots.map(|slot| self.flow.description(slot).line.as_str()) {
            if !lines.contains(&line) {
                lines.push(line);
            }
        }
        if lines.is_empty() {
            return Vec::new();
        }
        let lines = lines.join("\n") + "\n";
        let mark = if lines.contains("?: ") { " A field marked `?` may be left out." } else { "" };
        vec![format!("Other tasks rely on these exact keys and fields.{mark}\n"), lines]
    }

    fn values(&self, at_depth: usize, sent: &mut Sent<'a>) -> Vec<String> {
        let reads = self.task.reads.iter().zip(&self.job.reads);
        let reads = reads.filter(|&(&read, _)| depth(self.flow, read) == at_depth);
        reads
            .map(|(read, value)| {
                let name = format!("`{}`", read.name(self.flow));
                let round =
                    if matches!(read, Read::Prev(_)) { ", from the round before," } else { "" };
                let json = value.as_deref().map(SharedValue::json);
                match json.map(|json| sent.show(&name, json, at_depth)) {
                    Some(Shown::Short(json)) if !json.is_string() => {
                        format!("{name}{round} is:\n\n{}", fenced("json", &format!("{json:#}")))
                    }
                    Some(shown) => format!("{name}{round} is{}", shown.written("\n\n")),
                    None => format!("{name}{round} is absent.\n"),
                }
            })
            .collect()
    }

    fn owned(&self) -> Vec<String> {
        let Some(slot) = self.task.owns else { return Vec::new() };
        let key = self.flow.slot(slot).name;
        if !self.expected.reports {
            return vec![format!("Your whole reply becomes `{key}`.\n")];
        }
        // A small model forgets the frame unless the end of its request recalls the report's fields.
        let lead = format!(
            "Give `{key}` in your JSON report, as `value`, with the `summary` and `status`."
        );
        match &self.flow.description(slot).details {
            Some(Details::Notes(notes)) => vec![lead + "\n", notes.clone()],
            Some(Details::Schema(schema)) => {
                vec![
                    format!("{lead} The value must fit this JSON Schema:\n"),
                    fenced("json", schema),
                ]
            }
            None => vec![lead + "\n"],
        }
    }

    fn queue(&self, planning: Planning<'_>) -> Vec<String> {
        let (after, edges) = match planning.mode {
            GraphMode::Typed => ("", "The run keeps the order given below."),
            GraphMode::Planner => (
                r#""after": ["NAME"], "#,
                "`after` names the queued tasks that it waits for. The run follows your order, but a task \
                 also always waits for the owners of what it reads.",
            ),
        };
        let lead = format!(
            "Add `\"queue\"` to your report: a list with an entry for each task that should run, such as \
             `{{\"task\": \"NAME\", {after}\"note\": \"…\"}}`. {edges} The task's agent gets your note word for \
             word. Queue each required task once, and leave out an optional one that has nothing to do. The \
             tasks are:\n"
        );
        let tasks = planning.offered().zip(planning.own_queue());
        vec![lead, tasks.map(|(id, entry)| self.offer(id, &entry)).collect()]
    }

    fn offer(&self, id: NodeId, entry: &Queued) -> String {
        let node = self.flow.node(id);
        let about = prompts::of_task(self.set, self.flow, id)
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

    /// The handoffs at each depth, which is how many of the task's blocks lie around their author too.
    fn handoffs(&self) -> Vec<Vec<String>> {
        let AgentContext { handoffs, handoffs_cut, .. } = self.agent_context;
        let mut by_depth = vec![Vec::new(); self.blocks.len() + 1];
        if *handoffs_cut {
            let cut =
                "The handoffs of more distant tasks are left out, to keep these within 64 KiB.\n";
            by_depth[0].push(cut.to_owned());
        }
        if handoffs.is_empty() {
            return by_depth;
        }
        let name = |task| self.flow.node(task).name;
        let inside = |&block| HashSet::from_iter(self.flow.tasks_in(block).into_iter().map(name));
        let inside: Vec<HashSet<_>> = self.blocks.iter().map(inside).collect();
        for (author, text) in handoffs {
            let depth = inside.iter().filter(|names| names.contains(author.name())).count();
            by_depth[depth].push(format!("From `{author}`:\n\n{}", fenced("text", text)));
        }
        by_depth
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

    fn earlier_answers(&self) -> Vec<String> {
        let entry = |EarlierAnswer { asker, questions, answer }: &EarlierAnswer| {
            let asked = match questions.join("\n").as_str() {
                "" => " a question.\n".to_owned(),
                questions => format!(":\n\n{}", fenced("text", questions)),
            };
            format!("As `{asker}`, you asked{asked}\nThe answer:\n\n{}", fenced("text", answer))
        };
        self.agent_context.earlier_answers.iter().map(entry).collect()
    }

    fn dialogue(&self, is_answer_sent: bool) -> Vec<String> {
        let dialogue = &self.agent_context.progress.dialogue;
        let turn = |(number, turn): (usize, &Answered)| {
            let asked = fenced("text", &turn.questions.join("\n"));
            if is_answer_sent && number == dialogue.len() && turn.answer.len() >= LONG {
                format!("You asked:\n\n{asked}\nThe answer is above.\n")
            } else {
                format!("You asked:\n\n{asked}\nThe answer:\n\n{}", fenced("text", &turn.answer))
            }
        };
        (1..).zip(dialogue).map(turn).collect()
    }

    fn last_failure(&self) -> Vec<String> {
        Vec::from_iter(self.agent_context.progress.failure.as_deref().map(fenced_cause))
    }
}
