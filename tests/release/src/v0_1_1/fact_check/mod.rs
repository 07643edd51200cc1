//! A callee with a trait to detect, a tool, a check, and an attachment that it makes and a person looks at.

use std::path::Path;

use anyhow::{Result, ensure};
use preflow::Attachment;

preflow::flow! {
    program fact_check { detect: detect, returns: grade }

    inputs { text: String, figure: Attachment }
    traits { has_sources: bool }
    flags { strict: bool = false }

    struct Grade { score: f64, gaps: Vec<String> }

    /// Counts the sources of a claim.
    tool count_sources(claim: String) -> usize { run: blocking count_sources, timeout: "1m" }

    task crop(figure) -> detail: Attachment { run: crop }
    task vouch(detail) -> is_legible: bool { when: flags.strict, ask: "Can you read {{detail}}?" }
    task weigh(text, detail, is_legible?) -> grade: Grade {
        tools: [count_sources],
        check: is_a_share,
        needs: ["Read"],
    }
}

fn detect(dir: &Path) -> Result<Traits> {
    Ok(Traits { has_sources: dir.join("sources").exists() })
}

fn count_sources(_: &Context, claim: String) -> Result<usize> {
    ensure!(!claim.is_empty(), "there is no claim");
    Ok(2)
}

async fn crop(_: &Context, figure: &Attachment) -> Result<Attachment> {
    Ok(Attachment::new("detail.pdf", [figure.bytes(), b", cropped"].concat())?)
}

async fn is_a_share(
    _: &Context,
    grade: &Grade,
    _: &str,
    detail: &Attachment,
    _: Option<&bool>,
) -> Result<()> {
    ensure!(detail.bytes().ends_with(b", cropped"), "the detail has lost its content");
    ensure!((0.0..=1.0).contains(&grade.score), "a score is from 0 to 1");
    Ok(())
}
