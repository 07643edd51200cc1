//! Removes reasoning that has lost its opening tag.
//!
//! Some chat templates put `<think>` in the prompt, so that the answer starts in the middle of the
//! reasoning. Reasoning with both its tags is left to the check of every reply.

/// What follows a `</think>` that has no `<think>`, is alone on its line and is in no fence.
pub(super) fn after_reasoning(text: &str) -> &str {
    let (mut fence, mut end) = (None::<&str>, 0);
    for line in text.split_inclusive('\n') {
        end += line.len();
        let line = line.trim();
        match fence {
            Some(opening) if line.starts_with(opening) && fence_of(line) == Some(line) => {
                fence = None
            }
            Some(_) => {}
            None if line == "</think>" => return text[end..].trim_start_matches(['\r', '\n']),
            None if line.starts_with("<think>") => break,
            None => fence = fence_of(line),
        }
    }
    text
}

/// The backticks or tildes with which a line opens or closes a fence.
fn fence_of(line: &str) -> Option<&str> {
    let mark = line.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let (marks, rest) = line.split_at(line.len() - line.trim_start_matches(mark).len());
    (marks.len() >= 3 && !(mark == '`' && rest.contains('`'))).then_some(marks)
}
