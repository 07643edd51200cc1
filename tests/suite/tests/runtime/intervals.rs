//! The intervals that conditions cut, and how `check_variants` walks them.

use std::collections::BTreeSet;

use preflow::testing::check_variants;
use preflow::{Program, Signature};
use preflow_engine::driver::{Params, flow_of};

use crate::ran;

/// The tasks that run in each variant, all of which are walked.
fn walks<S: Signature>(program: &'static Program<S>) -> Vec<String> {
    let mut walks = Vec::new();
    let coverage = check_variants(program, |variant| walks.push(ran(&variant.summary))).unwrap();
    assert!(coverage.exhaustive && coverage.never_ran.is_empty(), "{coverage:?}");
    walks
}

mod scales {
    use std::collections::{BTreeMap, BTreeSet};

    #[derive(Debug, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
    #[serde(rename_all = "UPPERCASE")]
    pub(crate) struct Grade {
        #[serde(rename = "score")]
        decoy: f64,
        #[schemars(range(min = 0, max = 1))]
        score: f64,
        labels: BTreeSet<String>,
        gaps: Vec<String>,
    }

    preflow::flow! {
        program scales;

        inputs {
            grade: Grade,
            small: u8,
            wide: i32,
            huge: u64,
            share: f32,
            tone: String,
            votes: BTreeMap<String, u32>,
            #[schemars(range(min = 2, max = 5))]
            depth: u32 = 3,
            tries: u32 = 0,
        }
        extern struct Grade { score: f64, gaps: Vec<String>, .. }

        task a { when: grade.score >= 0.8 || grade.score < 0.7, run: crate::nothing }
        task b { when: grade.gaps.len() > 2 || grade.gaps.is_empty(), run: crate::nothing }
        task c { when: small > 3 && small != 255 || small < 4 && small > 0, run: crate::nothing }
        task d { when: wide == -7 || wide >= 2147483647, run: crate::nothing }
        task e { when: huge > 9007199254740992, run: crate::nothing }
        task f { when: share > 0.1, run: crate::nothing }
        task g { when: matches!(tone, "dry" | "warm") || tone.is_empty(), run: crate::nothing }
        task h { when: votes.len() == 2, run: crate::nothing }
        task i { when: depth > 4 || depth > 8, run: crate::nothing }
        repeat tries until share > 0.1 or continue {
            task j { run: crate::nothing }
        }
    }
}

#[test]
fn each_outcome_has_one_labelled_value_within_its_type_and_bounds() {
    let flow = flow_of(&scales::PROGRAM);
    let mut shown = String::new();
    for compared in flow.compared() {
        shown += &format!("{}{}\n", flow.slot(compared.slot()).name, compared.suffix());
        for interval in compared.intervals(&compared.sample().unwrap(), &[], &[]) {
            assert_eq!(compared.point(&interval.value).unwrap().as_f64(), interval.point.as_f64());
            Params::new(flow).set(compared.slot(), &interval.value).unwrap();
            shown += &format!("  {}: {}\n", interval.label, interval.point);
        }
    }
    insta::assert_snapshot!(shown);
}

mod bounded {
    preflow::flow! {
        program bounded;

        inputs { tries: u32 = 0, width: u8 = 1, tone: String = "dry" }

        repeat tries until tone == "" or continue {
            task few { when: tries < 3, ask: "Few?" }
            task plain { when: width < 3 && tone == "dry", ask: "Plain?" }
        }
    }
}

#[test]
fn a_bound_is_never_0_and_a_default_stands_for_its_interval() {
    let mut seen = BTreeSet::new();
    let coverage = check_variants(&bounded::PROGRAM, |variant| {
        let bounded::Inputs { tries, width, tone } = &variant.inputs;
        seen.insert(format!("{tries} {width} {}", tone == "dry"));
    });
    assert_eq!((coverage.unwrap().variants, seen.len()), (8, 8));
    assert!(seen.contains("3 1 true") && !seen.iter().any(|it| it.starts_with('0')), "{seen:?}");
}

mod pair {
    preflow::flow! {
        program pair;

        inputs { bar: f64 }
        struct Grade {
            #[schemars(range(min = 0, max = 1))]
            score: f64,
        }

        task judge -> grade: Grade { ask: "How good?" }
        task less(grade) { when: grade.score < bar, ask: "Less?" }
        task equal(grade) { when: grade.score == bar, ask: "Equal?" }
        task greater(grade) { when: bar < grade.score, ask: "Greater?" }
    }
}

mod squeezed {
    preflow::flow! {
        program squeezed;

        inputs { low: u32 = 9 }

        task pick -> middle: u32 { ask: "Which?" }
        task between(middle) { when: low < middle && middle < 3, ask: "Between?" }
    }
}

mod improving {
    preflow::flow! {
        program improving;

        repeat 2 until score < -100 or continue {
            task rate -> score: i8 { ask: "How good?" }
            task cheer(score, prev score) { when: score > prev.score, ask: "Better?" }
        }
    }
}

#[test]
fn two_values_that_are_compared_are_less_equal_and_greater() {
    assert_eq!(walks(&pair::PROGRAM), ["judge less", "judge equal", "judge greater"]);
    // It stops at once. Or else the second score is below the literal, or less, equal or greater.
    let rounds = walks(&improving::PROGRAM).join(", ");
    assert_eq!(
        rounds,
        "rate#1, rate#1 rate#2, rate#1 rate#2, rate#1 rate#2, rate#1 rate#2 cheer#2"
    );
    assert!(walks(&squeezed::PROGRAM).contains(&"pick between".to_owned()));
}

mod nested {
    preflow::flow! {
        program nested;

        struct Finding { weight: u32 }
        enum Step { Stop, Go { findings: Vec<Finding> } }

        repeat 1 until step == Go or continue {
            task decide -> step: Step { ask: "On?" }
        }
        for finding in step.findings when step == Go {
            task heavy(finding) { when: finding.weight > 100, ask: "Heavy?" }
            task name -> name: String { ask: "Its name?" }
        }
        task many(name?) { when: name.len() >= 2, ask: "Many?" }
        for one in name when has(name) {
            task known(one) { when: one == "rust", ask: "Known?" }
        }
    }
}

#[test]
fn a_value_is_varied_where_it_is_made_through_variants_items_and_the_keys_of_blocks() {
    let walks = walks(&nested::PROGRAM);
    // `Stop`, no findings, and then either weight with one name or two, each `rust` or not.
    assert_eq!(walks.len(), 1 + 1 + 2 * (2 + 2 * 2));
    assert_eq!(
        BTreeSet::from_iter(&walks).len(),
        walks.len() - 1,
        "only the first two run the same tasks"
    );
}
