//! The checker's judgement, case by case. The files in `cases/` are JavaScript with markers:
//!
//! - `//== title` starts a workflow and its first job, `j1`. A title can end in `[cron]` or
//!   `[manual]`; otherwise a webhook starts it. `<postgresql@latest>` in it is every job's adaptor.
//! - `//--` starts the next job. After it can come `from j1 j2`, and `if CONDITION`.
//! - `//~ [likely] key|field|code PATH NEAREST` is a finding on that line, and `//~ expects PATH`
//!   an expected key. There must be no others.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;

use preflow_programs::workflow_check::Level;

use crate::scratch::check;

fn workflow(title: &str, code: &str) -> String {
    let adaptor = title.split(['<', '>']).nth(1).unwrap_or("http");
    let head = format!("    adaptor: '@openfn/language-{adaptor}'\n    body: |2");
    let mut yaml = format!("jobs:\n  j1:\n{head}\n");
    let mut edges = "edges:\n".to_owned();
    if !title.ends_with("[manual]") {
        let kind = if title.ends_with("[cron]") { "cron" } else { "webhook" };
        yaml.insert_str(0, &format!("triggers: {{ start: {{ type: {kind} }} }}\n"));
        edges += "- { source_trigger: start, target_job: j1 }\n";
    }
    let mut job = 1;
    for line in code.lines() {
        let Some(edge) = line.strip_prefix("//--") else {
            writeln!(yaml, "      {line}").unwrap();
            continue;
        };
        let (sources, condition) = edge.split_once(" if ").unwrap_or((edge, "always"));
        let previous = format!("j{job}");
        job += 1;
        writeln!(yaml, "  j{job}:\n{head}").unwrap();
        for source in sources.strip_prefix(" from ").unwrap_or(&previous).split(' ') {
            writeln!(edges, "- source_job: {source}\n  target_job: j{job}").unwrap();
            writeln!(edges, "  condition: |\n    {condition}").unwrap();
        }
    }
    yaml + &edges
}

fn marked(yaml: &str) -> BTreeSet<String> {
    let marks = yaml.lines().zip(1..).flat_map(|(text, line)| {
        text.split("//~ ").skip(1).map(move |mark| format!("{line}: {}", mark.trim()))
    });
    marks.collect()
}

fn found(yaml: &str) -> BTreeSet<String> {
    let analysis = check(yaml);
    let drift = analysis.drift.iter().map(|drift| {
        let it = &drift.finding;
        let kind = format!("{:?}", it.kind).to_lowercase();
        let level = if it.level == Level::Likely { "likely " } else { "" };
        format!("{}: {level}{kind} {} {}", it.line, it.path, it.nearest.as_deref().unwrap_or("-"))
    });
    let expects = analysis.expects.iter().map(|it| format!("{}: expects {}", it.line, it.path));
    drift.chain(expects).chain(analysis.broken.iter().map(|it| it.cause.clone())).collect()
}

fn run(file: &str) {
    let path = format!("{}/tests/workflows/cases/{file}", env!("CARGO_MANIFEST_DIR"));
    let text = fs::read_to_string(path).unwrap();
    let cases: Vec<_> = text.split("//== ").filter_map(|case| case.split_once('\n')).collect();
    assert!(!cases.is_empty());
    let wrong = cases.iter().filter_map(|(title, code)| {
        let yaml = workflow(title, code);
        let (marked, found) = (marked(&yaml), found(&yaml));
        (marked != found).then(|| format!("{title}\n  marked {marked:?}\n  found  {found:?}\n"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "\n{wrong}");
}

#[test]
fn drift_is_found_through_every_idiom() {
    run("idioms.txt");
}

#[test]
fn a_key_that_no_job_writes_is_drift_only_with_evidence() {
    run("keys.txt");
}

#[test]
fn state_moves_along_operations_and_edges() {
    run("order.txt");
}

#[test]
fn sound_code_raises_no_alarm() {
    run("sound.txt");
}

#[test]
fn records_that_are_stored_as_they_came_are_compared_between_jobs() {
    run("outside.txt");
}

#[test]
fn a_value_must_be_what_its_reader_takes_it_for() {
    run("values.txt");
}

#[test]
fn code_that_does_not_run_as_written_is_found() {
    run("code.txt");
}

#[test]
fn the_rows_of_a_query_have_its_columns() {
    run("queries.txt");
}
