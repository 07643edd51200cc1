//! Overrides in a library run.

use preflow::testing::Script;
use preflow::{Error, Overrides};
use preflow_suite::memo::{Inputs, PROGRAM};
use preflow_suite::runtime::rework;
use preflow_test_support::Sandbox;

use crate::BINARY;

#[tokio::test]
async fn each_run_reads_the_overrides_that_it_is_given() {
    let sandbox = Sandbox::new(BINARY);
    let overrides = Overrides::new().dir(sandbox.dir());
    for text in ["First {{topic}}.", "Second {{topic}}."] {
        sandbox.write("team-memo/draft.md", text);
        let agent = Script::sampling();
        PROGRAM
            .run(Inputs::default())
            .overrides(overrides.clone())
            .agent(agent.clone())
            .await
            .unwrap();
        let request = agent.requests_for("draft").remove(0);
        assert!(request.contract.starts_with(&text.replace("{{topic}}", "lunch")));
        assert_eq!(request.frontmatter.tools().allowed().unwrap(), ["Read", "Bash(git:*)"]);
    }
}

#[tokio::test]
async fn a_bad_override_is_the_same_error_to_a_check_and_to_a_run() {
    let sandbox = Sandbox::new(BINARY);
    let overrides = Overrides::new().dir(sandbox.dir());
    sandbox.write("team-memo/drfat.md", "Mine.");
    assert!(overrides.check(&PROGRAM).await.unwrap()[0].starts_with("warning: [P042]"));

    sandbox.write("team-memo/sign-off.md", "{{memo.author}}");
    let agent = Script::sampling();
    let refused = PROGRAM
        .run(Inputs::default())
        .overrides(overrides.clone())
        .agent(agent.clone())
        .await
        .unwrap_err();
    assert!(matches!(&refused, Error::Invalid(message) if message.starts_with("[P001]")));
    assert_eq!(overrides.check(&PROGRAM).await.unwrap_err().to_string(), refused.to_string());
    assert!(agent.requests().is_empty());
}

#[tokio::test]
async fn the_list_of_a_for_is_left_out_of_its_own_tasks_inputs() {
    let sandbox = Sandbox::new(BINARY);
    sandbox.write("rework/frame/task.md", "Listed: <{{task.inputs}}> Named: {{parts}}");
    let (agent, inputs) =
        (Script::sampling(), rework::Inputs { parts: vec!["axle".into(), "wheel".into()] });
    let overrides = Overrides::new().dir(sandbox.dir());
    rework::PROGRAM.run(inputs).overrides(overrides).agent(agent.clone()).await.unwrap();
    assert!(
        agent.requests_for("make")[0].brief.starts_with(r#"Listed: <> Named: ["axle","wheel"]"#)
    );
    assert!(agent.requests_for("ship")[0].brief.starts_with("Listed: <`parts`:"));
}
