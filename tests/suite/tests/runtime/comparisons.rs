//! Numbers, lengths and texts in conditions, at their edges.

use preflow::testing::{Line, Script};
use preflow::{Status, Store};
use serde_json::json;

use crate::{ran, states};

mod edges {
    use std::collections::BTreeMap;

    preflow::flow! {
        program edges;

        inputs {
            share: f32 = 0.0,
            big: u64 = 0,
            bigger: u64 = 1,
            debt: i64 = 0,
            zero: f64 = 1.0,
            tags: BTreeMap<String, bool> = BTreeMap::new(),
            name: String = "x",
        }

        task tenth { when: share == 0.1, run: crate::nothing }
        task odd { when: big == 9007199254740993, run: crate::nothing }
        task most { when: big >= 18446744073709551615, run: crate::nothing }
        task caught_up { when: big >= bigger, run: crate::nothing }
        task owing { when: -5 > debt, run: crate::nothing }
        task least { when: debt == -9223372036854775808, run: crate::nothing }
        task naught { when: zero == 0, run: crate::nothing }
        task tagged { when: tags.len() > debt && debt > 0, run: crate::nothing }
        task named { when: matches!(name, "a\"b" | "é"), run: crate::nothing }
    }
}

#[tokio::test]
async fn a_comparison_is_exact_in_its_own_type() {
    use edges::Inputs;
    let (usual, odd) = (Inputs::default, (1 << 53) + 1);
    let tags = || [("a".into(), true), ("b".into(), false)].into();
    for (inputs, expected) in [
        (usual(), ""),
        (Inputs { share: 0.1, ..usual() }, "tenth"),
        (Inputs { share: 0.1_f32.next_up(), ..usual() }, ""),
        (Inputs { big: odd, bigger: odd, ..usual() }, "odd caught-up"),
        (Inputs { big: odd - 1, bigger: odd, ..usual() }, ""),
        (Inputs { big: u64::MAX - 1, bigger: u64::MAX, ..usual() }, ""),
        (Inputs { big: u64::MAX, ..usual() }, "most caught-up"),
        (Inputs { debt: -5, ..usual() }, ""),
        (Inputs { debt: i64::MIN + 1, ..usual() }, "owing"),
        (Inputs { debt: i64::MIN, ..usual() }, "owing least"),
        (Inputs { zero: -0.0, ..usual() }, "naught"),
        (Inputs { tags: tags(), debt: 1, ..usual() }, "tagged"),
        (Inputs { tags: tags(), debt: 2, ..usual() }, ""),
        (Inputs { name: "a\"b".into(), ..usual() }, "named"),
        (Inputs { name: "É".into(), ..usual() }, ""),
    ] {
        let given = format!("{inputs:?}");
        let summary = edges::PROGRAM.run(inputs).start().await.unwrap().summary().await.unwrap();
        assert_eq!(ran(&summary), expected, "{given}");
    }
}

mod graded {
    preflow::flow! {
        program graded;

        inputs { bar: Option<f32> }
        flags { usual: f32 = 0.7 }

        task grade -> score: f32 { ask: "How good is it?", optional }
        task low(score?) { when: score < 0.7, run: seen }
        task high(score?) { when: score >= 0.7, run: seen }
        task unusual(score?) { when: score != flags.usual, run: seen }
        task level(score?) { when: score == bar, run: seen }
        task off(score?) { when: score != bar, run: seen }
    }

    async fn seen(_: &Context, _: Option<&f32>) -> std::io::Result<()> {
        Ok(())
    }
}

/// As an `f32`, 0.7 is less than it is as an `f64`.
#[tokio::test]
async fn an_answer_is_compared_as_its_type_and_an_absent_one_only_differs() {
    for (line, bar, expected) in [
        (Line::value(json!(0.7)), Some(0.7), "grade high level"),
        (Line::text("0.7"), None, "grade high off"),
        (Line::text("0"), Some(0.0), "grade low unusual level"),
        (Line::not_needed(""), Some(0.7), "unusual off"),
        (Line::not_needed(""), None, "unusual off"),
    ] {
        let run =
            graded::PROGRAM.run(graded::Inputs { bar }).agent(Script::new().on("grade", line));
        assert_eq!(ran(&run.start().await.unwrap().summary().await.unwrap()), expected);
    }
}

mod marked {
    preflow::flow! {
        program marked;

        inputs { parts: Vec<u8> = [1] }

        for part in parts {
            repeat 1 until mark == "#1 [a\"b]" {
                task stamp -> mark: String { ask: "Which mark?" }
            }
        }
    }
}

#[tokio::test]
async fn a_block_that_fails_under_a_header_with_any_text_is_stored_and_resumed() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path().join("runs.db")).unwrap();
    let run = marked::PROGRAM.run(marked::Inputs::default()).store(store.clone());
    let run = run.agent(Script::new().on("stamp", Line::text("wrong")));
    let failed = run.start().await.unwrap().summary().await.unwrap();
    assert_eq!(
        states(&failed),
        r##"stamp[0]#1:done repeat 1 until mark == "#1 [a\"b]"[0]:failed"##
    );

    let resume = || marked::PROGRAM.resume(store.clone(), failed.run.clone());
    assert_eq!(resume().start().await.unwrap().summary().await.unwrap(), failed);
    let again = resume().from("stamp").answer("stamp[0]", "#1 [a\"b]").start().await.unwrap();
    assert_eq!(again.summary().await.unwrap().status, Status::Done);
}
