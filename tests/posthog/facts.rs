//! The requests are a third shorter than they were, and still say all that they said.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use preflow_programs::detect::Framework;

use crate::prompts::{name, requests};

/// A prompt with its partials, and so with what it says under every condition.
fn expanded(agent: &Path, file: &Path) -> String {
    let text = fs::read_to_string(file).unwrap();
    let mut parts = text.split("{{> ");
    let start = parts.next().unwrap().to_owned();
    parts.fold(start, |text, part| {
        let (partial, rest) = part.split_once("}}").unwrap();
        let files =
            [agent, &agent.join("../..")].map(|it| it.join(format!("partials/{partial}.md")));
        text + &expanded(agent, files.iter().find(|file| file.exists()).unwrap()) + rest
    })
}

fn comparable(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ").to_lowercase()
}

#[tokio::test]
async fn no_fact_and_no_name_is_lost() {
    let programs = Path::new(env!("CARGO_MANIFEST_DIR")).join("programs");
    let mut said = HashMap::new();
    for request in requests(Framework::Django).await {
        let agent = programs.join(request.program.replace('-', "_")).join("agent");
        let prompt = expanded(&agent, &agent.join(format!("{}.md", request.task.name())));
        said.insert(name(&request), comparable(&(prompt + &request.text())));
    }

    let (mut task, mut lost, mut kept) = ("", Vec::new(), 0);
    let lines = [include_str!("facts.txt"), include_str!("names.txt")].map(str::lines);
    for line in lines.into_iter().flatten().filter(|it| !it.is_empty() && !it.starts_with('#')) {
        match line.strip_prefix('[').and_then(|line| line.strip_suffix(']')) {
            Some(heading) => task = heading,
            None if said[task].contains(&comparable(line.rsplit(" => ").next().unwrap())) => {
                kept += 1
            }
            None => lost.push(format!("{task}: {line}")),
        }
    }
    assert_eq!(lost, [""; 0]);
    assert!(kept > 700, "{kept}");
}

#[tokio::test]
async fn the_requests_take_two_thirds_of_the_bytes_that_they_took() {
    for (framework, before) in [
        (Framework::Django, 256_653),
        (Framework::React, 255_633),
        (Framework::Nextjs, 262_361),
        (Framework::Rails, 252_636),
        (Framework::Flutter, 252_628),
    ] {
        let now: usize = requests(framework).await.iter().map(|it| it.text().len()).sum();
        assert!(now * 3 <= before * 2, "{framework:?}: {now} bytes, and {before} before");
    }
}
