//! `check_variants`.

use std::collections::HashSet;

use preflow::Status;
use preflow::testing::check_variants;
use preflow_suite::cli::switches;
use preflow_suite::language::changelog;
use preflow_suite::runtime::{intake, rework};

#[test]
fn each_combination_is_walked_once_with_its_own_requests() {
    let mut seen = HashSet::new();
    let coverage = check_variants(&changelog::PROGRAM, |variant| {
        let asked = |task| variant.requests.iter().any(|request| request.task.name() == task);
        assert_eq!(asked("extend"), variant.traits.has_changelog);
        assert_eq!(asked("draft"), !variant.traits.has_changelog);
        assert_eq!(asked("translate"), variant.flags.translate);
        assert_eq!(variant.summary.values["changes"]["breaking"], asked("migration"));
        assert!(seen.insert(format!("{variant:?} {}", crate::states(&variant.summary))));
    });
    let coverage = coverage.unwrap();
    // The audience and the trait; `translate` off, done or not needed; two lists and a bool in `changes`.
    assert_eq!(coverage.variants, 2 * 2 * 3 * 8);
    assert!(coverage.exhaustive && coverage.never_ran.is_empty());
}

#[test]
fn a_loop_ends_in_each_round_or_runs_out() {
    let mut ends = Vec::new();
    check_variants(&rework::PROGRAM, |variant| {
        if variant.inputs.parts.is_empty() {
            let rounds = variant.requests.iter().filter_map(|request| request.task.round()).max();
            ends.push((rounds.unwrap(), variant.summary.status));
        }
    })
    .unwrap();
    assert_eq!(
        ends,
        [(1, Status::Done), (2, Status::Done), (3, Status::Done), (3, Status::Failed)]
    );
}

#[test]
fn a_text_keeps_its_default_and_a_secret_is_there_or_not() {
    let mut had_token = HashSet::new();
    check_variants(&intake::PROGRAM, |variant| {
        assert_eq!(variant.inputs.title, "Intake");
        had_token.insert(variant.inputs.token.is_some());
    })
    .unwrap();
    assert_eq!(had_token.len(), 2);
}

#[test]
fn conditions_of_every_kind_are_met() {
    let coverage = check_variants(&switches::PROGRAM, |_| {}).unwrap();
    assert_eq!(coverage.never_ran, [""; 0]);
}

mod wide {
    preflow::flow! {
        program wide;

        inputs { name: String }
        flags {
            a: bool = false, b: bool = false, c: bool = false, d: bool = false, e: bool = false,
            f: bool = false, g: bool = false, h: bool = false, i: bool = false, j: bool = false,
        }

        task late { when: !flags.a, run: never }
        task nameless { when: name.is_empty(), run: never }
    }

    async fn never(_: &Context) -> std::io::Result<()> {
        panic!("a walk runs no task")
    }
}

#[test]
fn too_many_are_drawn_from_and_what_was_missed_is_said() {
    let coverage = check_variants(&wide::PROGRAM, |_| {}).unwrap();
    assert_eq!((coverage.variants, coverage.exhaustive), (1_000, false));
    assert_eq!(coverage.never_ran, ["nameless"]);
}
