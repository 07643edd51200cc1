//! The sets in `planted/`: sound workflows, and drift that was planted in them without sight of the checker.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use preflow_programs::workflow_check::Finding;
use serde::Deserialize;

use crate::scratch::{check, manual};

#[derive(Deserialize)]
struct Drifts {
    drift: Vec<Plant>,
}

/// An edit of `workflow`, after which `job` reads what is not there.
#[derive(Deserialize)]
struct Plant {
    workflow: String,
    records: Records,
    job: String,
    from: String,
    to: String,
    why: String,
}

/// What a workflow does with the records that come to it.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Records {
    Stored,
    Rebuilt,
}

#[derive(Default)]
struct Score {
    /// How many drifts were found and planted, for each kind of [`Records`].
    counts: [(usize, usize); 2],
    false_findings: usize,
    /// A line for each false finding and each miss.
    errors: String,
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()).collect();
    paths.sort();
    paths
}

fn name(path: &Path) -> &str {
    path.file_name().unwrap().to_str().unwrap()
}

fn findings(workflow: &str) -> Vec<Finding> {
    let analysis = check(workflow);
    assert_eq!(analysis.broken, []);
    analysis.drift.into_iter().map(|drift| drift.finding).collect()
}

fn score(set: &Path) -> Score {
    let (mut score, mut sound) = (Score::default(), BTreeMap::new());
    for file in entries(set).iter().filter(|it| name(it).ends_with(".yaml")) {
        let workflow = fs::read_to_string(file).unwrap();
        let found = findings(&workflow);
        for Finding { step, path, .. } in &found {
            writeln!(score.errors, "false in {}, {step}: {path}", name(file)).unwrap();
        }
        score.false_findings += found.len();
        sound.insert(name(file).to_owned(), (workflow, found));
    }
    let drifts = fs::read_to_string(set.join("drifts.toml")).unwrap();
    for Plant { workflow, records, job, from, to, why } in
        toml::from_str::<Drifts>(&drifts).unwrap().drift
    {
        let (text, before) = &sound[&workflow];
        assert_eq!(text.matches(&from).count(), 1, "{workflow}: {from}");
        let is_new =
            |it: &Finding| !before.iter().any(|old| old.step == it.step && old.path == it.path);
        let is_found =
            findings(&text.replace(&from, &to)).iter().any(|it| it.step == job && is_new(it));
        let (found, planted) = &mut score.counts[records as usize];
        *found += usize::from(is_found);
        *planted += 1;
        if !is_found {
            writeln!(score.errors, "missed in {workflow}, {job}: {why}").unwrap();
        }
    }
    score
}

#[test]
fn each_set_has_the_misses_in_its_snapshot_and_the_counts_in_the_manual() {
    let manual = manual("workflow-check");
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/workflows/planted");
    for set in entries(&folder).iter().filter(|it| it.is_dir()) {
        let Score { counts, false_findings, errors } = score(set);
        let [stored, rebuilt] = counts.map(|(found, planted)| format!("{found} of {planted}"));
        insta::with_settings!({ snapshot_path => set, prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!("result", format!("stored: {stored}\nrebuilt: {rebuilt}\n{errors}"));
        });
        let row = format!("| `{}` | {stored} | {rebuilt} | {false_findings} |", name(set));
        assert!(manual.contains(&row), "the manual lacks a row that starts:\n{row}");
    }
}
