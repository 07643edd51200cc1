//! Tasks that read and print values which may be long, at the top and in blocks.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A type from outside, whose fields a template sees through a view.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Letter {
    /// Who wrote it.
    pub from: String,
    /// What it says.
    #[serde(rename = "Text")]
    pub text: String,
}

preflow::flow! {
    program dossier;

    inputs {
        book: String = "",
        findings: Vec<Finding> = [],
        topics: Vec<String> = [],
        letter: Option<Letter>,
    }

    struct Finding { name: String, score: u32 }
    struct Digest { title: String, body: String }
    extern struct Letter { text: String, .. }

    task digest(book) -> digest: Digest;
    task quote(digest, letter?) -> copy: String;
    task rank(findings);
    task file(book, copy, findings);

    for topic in topics {
        task quiet(topic, digest) -> aside: String;
        task loud(topic, digest) -> remark: String;
        task second(remark, digest);
    }
    repeat 3 until passed {
        task revise(digest, prev passed) -> passed: bool;
    }
}
