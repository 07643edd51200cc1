//! Which part of a reply is its report.

use serde_json::{Value, json};

use crate::block;
use crate::reader::Reader;

const ONE: &str = r#"{"value": 1, "summary": "Did it.", "status": "done"}"#;
const TWO: &str = r#"{"value": 2, "summary": "Did it.", "status": "done"}"#;

fn read(reply: &str) -> Result<Value, String> {
    Reader::of::<Value>().read(reply)
}

#[track_caller]
fn assert_refused(reply: &str, fault: &str) {
    let found = read(reply).expect_err(reply);
    assert!(found.starts_with(fault), "{reply}\n{found}");
}

#[test]
fn a_draft_in_the_reasoning_is_no_report() {
    let draft = block(1);
    for reply in [
        format!("<think>\n{draft}\n</think>\n{TWO}"),
        format!("<think>{ONE}</think>{}", block(2)),
        format!(
            "\u{feff}\n <think>{{\"value\": '</think>\r\n<think>{draft}</think>\n```json\n{TWO}\n```"
        ),
        format!("<think></think>{TWO}"),
    ] {
        assert_eq!(read(&reply), Ok(json!(2)), "{reply}");
    }
    assert_refused(&format!("<think>{draft}</think>All done."), "the reply has no report");
    assert_refused(
        &format!("<think>{draft}</think>\n"),
        "the reply has nothing after its reasoning",
    );
    assert_refused(&format!("<think>\n{draft}"), "the reply is cut off before its `</think>`");
}

#[test]
fn think_tags_further_on_are_text() {
    assert_eq!(read(&block("'<think>a</think>'")), Ok(json!("<think>a</think>")));
    assert_eq!(read(&format!("It prints <think> first.\n{ONE}\nAnd </think> last.")), Ok(json!(1)));
}

#[test]
fn a_different_report_after_the_first_goes_back() {
    for first in [block(1), ONE.to_owned()] {
        for second in [
            format!("```json\n{TWO}\n```"),
            format!("~~~\n{TWO}\n~~~"),
            TWO.to_owned(),
            format!("Or rather {TWO}, I think. {ONE}"),
            "{status: 'Failed'}".to_owned(),
        ] {
            let fault = "the reply has two reports that differ; which is meant?";
            assert_refused(&format!("{first}\n{second}"), fault);
        }
    }
}

#[test]
fn the_same_report_again_or_other_json_is_no_second_report() {
    for first in [block(1), ONE.to_owned()] {
        for other in [
            "```json\n{status: 'done', summary: 'Did it.', value: 1}\n```",
            r#"The server said {"status": 200} and {"value": 2}."#,
            r#"Its log has {"job": {"status": "failed"}}."#,
            "```rust\nstruct Job { status: Status }\nfn f() { g(); }\n```",
            "It's the '{' that was missing, or the \"{\".",
        ] {
            assert_eq!(read(&format!("{first}\n{other}")), Ok(json!(1)), "{other}");
            assert_eq!(read(&format!("{other}\n{first}")), Ok(json!(1)), "{other}");
        }
    }
    let quoting = format!("{}\nI wrote {{\"status\": \"done\", ...}} as asked.", block(1));
    assert_eq!(read(&quoting), Ok(json!(1)));
}

#[test]
fn a_block_replaces_what_came_before() {
    for before in [block(1), format!("{ONE} {TWO}"), block("oops"), "{ note: 'tis open".to_owned()]
    {
        assert_eq!(read(&format!("{before}\n{}", block(2))), Ok(json!(2)), "{before}");
    }
}

#[test]
fn no_earlier_report_stands_in_for_a_broken_one() {
    for first in [block(1), ONE.to_owned()] {
        assert_refused(&format!("{first}\nRather: {{\"value\": [2, "), "the report is cut off");
        for broken in [r#"{"value": 2 "status": "done"}"#, r#"{value: "a "b".", status: 'done'}"#] {
            assert_refused(
                &format!("{first}\n```json\n{broken}\n```"),
                "the report is not a valid",
            );
        }
    }
}

#[test]
fn a_report_inside_another_is_part_of_it() {
    let quoted = "```flow-report\n{'status': 'failed'}\n```";
    assert_eq!(
        read(&format!("{{\"value\": \"{quoted}\", \"status\": \"done\"}}")),
        Ok(json!(quoted))
    );
    assert_eq!(read(&block(format!("\"{quoted}\""))), Ok(json!(quoted)));
    for broken in [
        format!(r#"{{"value": {{"a": …, "b": {ONE}}}, "status": "failed"}}"#),
        format!("{{\"value\": […,\n{ONE}\n], \"status\": \"failed\"}}"),
    ] {
        assert_refused(&broken, "the report is not a valid");
    }
}
