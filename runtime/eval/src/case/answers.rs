//! What a case says in a person's place: the value of an `ask`, and answers to an agent's questions.

use preflow_core::flow::table::Flow;
use preflow_core::schedule::Answer;
use preflow_core::types::TaskId;

use super::source::{Fault, Node, entries_of};
use super::value::Reader;

/// For each task as it was named, its answers in order.
pub(crate) struct Answers(Vec<(TaskId, Vec<Answer>)>);

impl Answers {
    pub(super) fn read(
        table: Option<Node<'_>>,
        flow: &'static Flow,
        reader: &mut Reader,
    ) -> Result<Self, Fault> {
        let text = |node: Node<'_>| match node.text()? {
            blank if blank.trim().is_empty() => Err(node.mismatch("an answer")),
            text => Ok(Answer::Text(text.to_owned())),
        };
        let read = |entry: Node<'_>| {
            let id = task_id(entry, entry.key)?;
            let found = flow.find_task(&id.path()).map_err(|why| entry.fault(why))?;
            let answers = match (found.task.ask, found.task.owns) {
                (Some(_), Some(key)) => {
                    vec![Answer::Value(reader.value(entry, found.flow, key)?.json().clone())]
                }
                (Some(_), None) => vec![Answer::Text(entry.text()?.to_owned())],
                (None, _) if found.task.is_agent() => {
                    entry.items().into_iter().map(text).collect::<Result<_, _>>()?
                }
                (None, _) if found.task.confirm.is_some() => {
                    return Err(entry
                        .fault(format!("`{id}` waits for approval, which an eval never gives")));
                }
                (None, _) => {
                    return Err(
                        entry.fault(format!("`{id}` asks nothing: no agent or person does it"))
                    );
                }
            };
            Ok((id, answers))
        };
        entries_of(table)?.into_iter().map(read).collect::<Result<_, _>>().map(Self)
    }

    /// The next answer for a task that has had so many. The most exact name holds.
    pub(crate) fn next(&self, task: &TaskId, given: usize) -> Option<&Answer> {
        let names = [task.to_string(), task.without_rounds().to_string(), task.path().into_owned()];
        let named = |name: String| self.0.iter().find(|(id, _)| id.to_string() == name);
        names.into_iter().find_map(named)?.1.get(given)
    }
}

/// The name of a task in either spelling. The header of a block stays as it is.
pub(super) fn task_id(node: Node<'_>, name: &str) -> Result<TaskId, Fault> {
    let name = if name.contains(' ') { name.to_owned() } else { name.replace('_', "-") };
    name.parse().map_err(|why| node.fault(why))
}
