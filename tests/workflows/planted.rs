//! Drift that is planted in the golden workflows: what the checker finds, and what the builder repairs.

use preflow::testing::Line;
use preflow_programs::workflow_check::{DriftKind, Finding, Level};

use crate::golden::{Golden, SIX};
use crate::scratch::{check, manual};

/// `workflow` with the code of `drifted` in place of `sound`'s, and the line on which they differ.
pub(crate) fn replace_job(workflow: &str, sound: &str, drifted: &str) -> (String, usize) {
    let indented = |code: &str| -> String {
        code.lines().map(|line| format!("      {line}").trim_end().to_owned() + "\n").collect()
    };
    let tidy: String = workflow.lines().map(|line| line.trim_end().to_owned() + "\n").collect();
    let twin = tidy.replacen(&indented(sound), &indented(drifted), 1);
    let line = tidy.lines().zip(twin.lines()).position(|(a, b)| a != b).expect("the twin differs");
    (twin, line + 1)
}

fn findings(workflow: &str) -> Vec<Finding> {
    check(workflow).drift.into_iter().map(|drift| drift.finding).collect()
}

#[tokio::test]
async fn each_plant_is_found_on_its_line_and_repaired() {
    for name in SIX {
        let golden = Golden::named(name);
        let sound = golden.build(golden.script()).await.unwrap();
        let kinds: Vec<&str> = golden.drift.iter().map(|plant| &*plant.kind).collect();
        assert_eq!(kinds, ["key", "field", "stale"]);
        for plant in &golden.drift {
            let drifted = golden.edited(plant.job, &plant.from, &plant.to);
            let (good, bad) = (&golden.jobs[plant.job], &drifted.jobs[plant.job]);
            let (twin, first_line) = replace_job(&sound.workflow, good, bad);
            let found = findings(&twin);
            let finding =
                found.first().unwrap_or_else(|| panic!("{name}: {} was missed", plant.kind));
            let kind = if plant.kind == "field" { DriftKind::Field } else { DriftKind::Key };
            let expected =
                (kind, &golden.design.steps[plant.job].id, first_line + plant.lines_down);
            assert_eq!((finding.kind, &finding.step, finding.line), expected, "{name}: {found:?}");

            let script = drifted.script().on("write-job#2[0]", Line::value(good));
            assert_eq!(golden.build(script.clone()).await.unwrap(), sound, "{name}");
            assert_eq!(script.requests_for("write-job").len(), golden.jobs.len() + 1);
            let repair = &script.requests_for("write-job#2[0]")[0].contract;
            let before = &golden.design.steps[plant.job].after.as_ref().unwrap().step;
            let before = golden.design.steps.iter().position(|step| step.id == *before).unwrap();
            for text in [&format!("reads `{}`", finding.path), bad, &golden.jobs[before]] {
                assert!(repair.contains(text), "{name}: the repair lacks {text}\n{repair}");
            }
        }
    }
}

/// What a sweep renames, and the new name that it makes of the old.
struct Sweep {
    label: &'static str,
    keys: bool,
    rename: fn(&str) -> String,
}

const SWEEPS: [Sweep; 4] = [
    Sweep {
        label: "a key, under a similar name",
        keys: true,
        rename: |key| format!("mapped_{key}"),
    },
    Sweep { label: "a key, under an unrelated name", keys: true, rename: |_| "stuff".into() },
    Sweep { label: "a field, under an unrelated name", keys: false, rename: |_| "stuff".into() },
    Sweep { label: "`state.data` in place of a key", keys: true, rename: |_| "data".into() },
];

/// Every version of a job in which one `.name` of a key that it reads has been renamed.
fn renamings(golden: &Golden, sweep: &Sweep) -> Vec<(usize, String)> {
    let mut edits = Vec::new();
    for (job, (step, code)) in golden.design.steps.iter().zip(&golden.jobs).enumerate() {
        let read = golden.design.contracts.iter().filter(|it| step.reads.contains(&it.key));
        let names = read.flat_map(|contract| match sweep.keys {
            true => vec![&contract.key],
            false => contract.fields.iter().map(|field| &field.name).collect(),
        });
        for name in names {
            for (at, found) in code.match_indices(&format!(".{name}")) {
                let after = &code[at + found.len()..];
                if !after.starts_with(char::is_alphanumeric) {
                    edits.push((job, format!("{}.{}{after}", &code[..at], (sweep.rename)(name))));
                }
            }
        }
    }
    edits
}

#[tokio::test]
async fn the_manual_gives_the_counts_of_renamings_found_and_missed() {
    let mut counts = [(0, 0); SWEEPS.len()];
    for golden in SIX.map(Golden::named) {
        let sound = golden.build(golden.script()).await.unwrap();
        for (sweep, (found, missed)) in SWEEPS.iter().zip(&mut counts) {
            for (job, code) in renamings(&golden, sweep) {
                let (twin, _) = replace_job(&sound.workflow, &golden.jobs[job], &code);
                let findings = findings(&twin);
                let step = &golden.design.steps[job].id;
                let (own, others): (Vec<_>, Vec<_>) =
                    findings.iter().partition(|it| it.step == *step);
                // A job that stores the wrong records may well make a later one miss a field.
                assert!(
                    others.iter().all(|it| it.level == Level::Likely),
                    "{others:?} in:\n{twin}"
                );
                *(if own.is_empty() { &mut *missed } else { &mut *found }) += 1;
            }
        }
    }
    let rows = SWEEPS.iter().zip(counts);
    let table: String = rows
        .map(|(sweep, (found, missed))| format!("| {} | {found} | {missed} |\n", sweep.label))
        .collect();
    let manual = manual("workflow-check");
    assert!(manual.contains(&table), "the manual lacks:\n{table}");
}
