//! What the user said must reach the jobs, and what they did not say must be asked of them.

use preflow::testing::Line;

use crate::builder::{Flaw, designs_go_back};
use crate::golden::{Golden, section};

#[tokio::test]
async fn a_design_that_drops_a_rule_or_lays_out_the_code_goes_back() {
    let flaws: &[Flaw] = &[
        (
            |it| {
                it.steps
                    .iter_mut()
                    .for_each(|step| step.verbatim.retain(|it| !it.starts_with("Never")));
                it.steps[4].must.push("Send or log the card number.".into());
            },
            "says \"Never send or log the card number.\", and no step is told",
        ),
        (
            |it| it.steps[5].verbatim = vec!["POST the lines to /shipments".into()],
            "says \"Map the country GB",
        ),
        (|it| it.steps[6].verbatim.clear(), "gives `/messages`, and no step is told"),
        (
            |it| it.steps[1].must.push("Put placeholder constants at the top.".into()),
            "never speaks of \"constant\"",
        ),
        (|it| it.steps[1].never.push("Use a for loop.".into()), "is told how to lay its code out"),
        (
            |it| it.steps[1].must.push("Split it into small functions.".into()),
            "speaks of \"function\"",
        ),
        (
            |it| it.steps[1].must.push("Add comments to the code.".into()),
            "is told how to lay its code out",
        ),
        (|it| it.steps[1].goal = "Wrap it in try/catch.".into(), "is told how to lay its code out"),
    ];
    designs_go_back("orders", flaws).await;
}

#[tokio::test]
async fn each_way_to_put_a_rule_must_reach_a_step() {
    for passage in [
        "Leave out the card number.",
        "The card number stays private.",
        "M becomes male.",
        "M -> male, F -> female.",
        "Retry at most 3 times.",
        "Give it the status \"paid\".",
        "Add the header X-Shop-Key.",
        "It is at shop.example/v2.",
    ] {
        let mut golden = Golden::named("sync-vague");
        golden.request += &format!(" {passage}");
        let error = golden.build(golden.script()).await.expect_err(passage);
        assert!(error.contains("and no step is told"), "{error}");
        golden.design.steps[1].verbatim = vec![passage.into()];
        golden.build(golden.script()).await.expect(passage);
    }

    let mut golden = Golden::named("sync-vague");
    golden.request += r#" One is {"name": "Ana"}, with an X-ray and/or a scan."#;
    golden.build(golden.script()).await.unwrap();
}

#[tokio::test]
async fn a_rule_may_be_a_requirement_and_the_user_may_lay_out_the_code() {
    let mut golden = Golden::named("sync-vague");
    golden.request += " Don't send the\nphone number, and keep the codes in constants.";
    golden.design.steps[1].never.push("Send a phone number.".into());
    golden.design.steps[1].must.push("Keep each code in a constant.".into());
    golden.build(golden.script()).await.unwrap();
}

#[tokio::test]
async fn an_address_must_reach_its_step_and_be_called() {
    let mut golden = Golden::named("sync-vague");
    let passage = "Send each to https://crm.example/v2/customers.";
    golden.request += &format!(" {passage} The list is Xq4bPr0gram; tell desk@shop.example.");
    let error = golden.build(golden.script()).await.unwrap_err();
    for literal in ["https://crm.example/v2/customers", "Xq4bPr0gram", "desk@shop.example"] {
        assert!(error.contains(&format!("gives `{literal}`")), "{error}");
    }

    golden.design.steps[1].verbatim =
        vec![golden.request[golden.request.find(passage).unwrap()..].into()];
    let script = golden
        .script()
        .on("write-job#2[0]", Line::value(golden.jobs[1].replace("/customers", "/v2/customers")));
    let built = golden.build(script.clone()).await.unwrap();
    assert!(
        script.requests_for("write-job#2[0]")[0]
            .contract
            .contains("never calls its path, `/v2/customers`")
    );
    assert!(built.mapping.contains("The request gives https://crm.example |"), "{}", built.mapping);
}

#[tokio::test]
async fn an_address_need_not_be_called_if_it_is_a_base_or_forbidden_or_another_steps() {
    let mut golden = Golden::named("sync-vague").edited(0, "get('/", "get('/shop/");
    let shared = "GET them from https://shop.example/shop/customers and pass them on.";
    let own = "The CRM is at https://crm.example/api. Never POST to https://old.example/v1/people.";
    golden.request += &format!(" {shared} {own}");
    golden.design.steps[0].verbatim = vec![shared.into()];
    golden.design.steps[1].verbatim = vec![own.into(), shared.into()];
    let mapping = golden.build(golden.script()).await.unwrap().mapping;
    assert!(
        mapping.contains("gives https://crm.example/api") && !mapping.contains("old.example"),
        "{mapping}"
    );
}

#[tokio::test]
async fn the_mapping_lists_what_the_user_must_supply() {
    let mut golden = Golden::named("orders").edited(
        5,
        "lines: state.lines",
        "by: state.configuration.carrier, key: 'YOUR_KEY'",
    );
    golden.design.steps[6].adaptor = "@openfn/language-mailgun@latest".into();
    let built = golden.build(golden.script()).await.unwrap();
    let rows = section(&built.mapping, "## Settings to supply");
    let of = |step: &str| -> Vec<&str> {
        rows.iter().filter_map(|row| row.strip_prefix(&format!("| {step} | "))).collect()
    };
    let expected = [
        "baseUrl | its credential | Where the API is. |",
        "username | its credential | A login, if its system asks for one. |",
        "depotCode | its credential | The code of the shop's depot. |",
        "carrier | its credential | The job reads it from state.configuration. |",
        "YOUR_KEY | its code | A placeholder: replace it. |",
    ];
    assert_eq!(of("ship"), expected);
    assert!(of("validate").is_empty() && of("confirm")[0].starts_with("the address and login"));
}
