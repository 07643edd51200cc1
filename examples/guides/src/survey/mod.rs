//! Fans out over a list, and gathers the results.

preflow::flow! {
    program survey { returns: summary }

    inputs { topic: String }

    task plan -> questions: Vec<String>;
    for question in questions limit 4 {
        task research(question) -> finding: String;
    }
    task summarize(finding) -> summary: String;
}
