//! The designer says what must happen. How the code is laid out is for the user to say, or the job's author.

use crate::workflow_builder::{Design, prose};

/// Ways to lay code out. A requirement may name one only if the user did.
const PHRASES: &str = "a class, array filter, array map, array reduce, async, await, code comment, comment each, \
    comment explaining, comment the code, comments in the code, comments to the code, const, constant, destructure, \
    destructuring, early return, else block, foreach, function, helper, if else, if statement, inline comment, jsdoc, \
    lookup object, loop, optional chaining, placeholder, promise chain, prototype, recursion, regex, \
    regular expression, spread operator, switch case, switch statement, template literal, ternary, top of the code, \
    top of the file, top of the job, top of the script, try block, try catch, variable";

pub(super) fn faults(request: &str, design: &Design) -> Vec<String> {
    let asked = prose::words(request);
    let is_unasked = |phrase: &&str| !prose::has_phrase(&asked, phrase.trim_start_matches("a "));
    let unasked: Vec<&str> = PHRASES.split(", ").filter(is_unasked).collect();
    let requirements = design.steps.iter().flat_map(|step| {
        [&step.goal].into_iter().chain(&step.must).chain(&step.never).map(|text| (&step.id, text))
    });
    let prescribed = requirements.filter_map(|(id, text)| {
        let words = prose::words(text);
        let phrase = unasked.iter().find(|phrase| prose::has_phrase(&words, phrase))?;
        Some(format!(
            "`{id}` is told how to lay its code out in {text:?}, though the user never speaks of \"{phrase}\"; say what must happen instead"
        ))
    });
    prescribed.collect()
}
