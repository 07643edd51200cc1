//! The prompts of a callee that the binary does not list, and a file that its tasks share.

use preflow_test_support::Sandbox;
use serde_json::json;

use crate::BINARY;

const EDIT: &str = "../home/prompts/proof/edit.md";

#[test]
fn a_callee_is_listed_under_its_own_name() {
    let sandbox = Sandbox::new(BINARY);
    let own = sandbox.line("prompts list proof").exits(0).stdout;
    assert!(own.starts_with("proof\n  edit ") && !own.contains("polish"), "{own}");
    for line in ["prompts list", "prompts list magazine"] {
        assert_eq!(sandbox.line(line).exits(0).stdout.matches(&own).count(), 1, "{line}");
    }
    sandbox.line("prompts list prof").exits(2).says("did you mean `proof`?");
    sandbox.line("run proof").exits(2).says("unknown program `proof`");
}

#[test]
fn a_shared_prompt_may_use_only_what_all_its_tasks_have() {
    let sandbox = Sandbox::new(BINARY);
    let shown = sandbox.line("prompts show proof edit").exits(0).stdout;
    assert!(shown.contains("It is the prompt of `fix` and `polish`."), "{shown}");
    assert!(shown.contains("\n  text_length ") && !shown.contains("\n  fixed "), "{shown}");
    for line in ["prompts show proof polish", "prompts eject magazine review/polish"] {
        sandbox.line(line).exits(2).says("polish` has the prompt `edit` of `proof`");
    }
}

#[test]
fn an_ejected_prompt_is_compared_checked_scanned_and_used() {
    let sandbox = Sandbox::with_agent(BINARY);
    sandbox.line("prompts eject magazine").exits(0).says("`magazine` calls `proof`");
    sandbox.line("prompts eject proof edit").exits(0);
    assert!(sandbox.read(EDIT).starts_with("Correct these"));

    sandbox.write(EDIT, "Mend {{text}}\n");
    assert!(sandbox.line("prompts diff magazine").exits(0).stdout.contains("+Mend {{text}}"));
    let checked = sandbox.line("prompts check magazine").exits(0);
    assert!(checked.stdout.ends_with("proof: ok, with 1 override\n") && checked.stderr.is_empty());
    let dry = sandbox.line("run magazine --dry-run").exits(0).stdout;
    assert_eq!(dry.matches("Mend cake").count(), 2);

    sandbox.write(EDIT, "Mend {{fixed}}\n");
    let refused = sandbox.line("prompts check magazine").exits(2);
    assert!(refused.stdout.ends_with("proof: a run would be refused\n"), "{refused:?}");
    sandbox.line("run magazine").exits(2).says("proof/edit.md");
    assert!(sandbox.agent().calls().is_empty());

    sandbox.write(EDIT, "Mend \u{202e}it.\n");
    for program in ["proof", "magazine"] {
        let found = sandbox.line(&format!("prompts scan {program} --format json")).exits(1).json();
        assert_eq!(
            found[0]["path"],
            json!(sandbox.home().join("prompts").join("proof").join("edit.md"))
        );
    }
}
