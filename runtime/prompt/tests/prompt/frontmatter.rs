//! Frontmatter as people write it.

use preflow_prompt::{Capability, Choice};
use serde_json::json;

use crate::trial::{check, codes, fault, fault_of, frontmatter, render};

fn header(yaml: &str) -> String {
    format!("---\n{yaml}\n---\nText.")
}

#[test]
fn an_unquoted_description_is_one_string() {
    for description in [
        "Use when: the build fails",
        "Läuft: 日本語 <example>user: \"Hi\"\\nassistant: ok # 1</example>",
        "\"Quoted\" at first: then not",
        "[WIP] a draft",
        "`cargo` helper",
        "**Bold**: yes",
        "{{range}} is not expanded",
        "Ends with:",
    ] {
        let read = frontmatter(&format!("label: é\ndescription: {description}\nmodel: haiku"));
        assert_eq!(read.description(), Some(description));
        assert_eq!(read.model("x"), Choice::Hints(&["haiku".to_owned()]));
    }
    assert_eq!(
        frontmatter("description: Use when: it\n  fails: badly\nlabel: L").description(),
        Some("Use when: it fails: badly")
    );
    assert_eq!(
        frontmatter("description: |\n  a: b\n  ---\n  c").description(),
        Some("a: b\n---\nc")
    );
}

#[test]
fn tools_come_in_every_form() {
    for yaml in [
        "tools: Read, Bash(git log:*)",
        "allowed-tools: Read Bash(git log:*)",
        "allowedTools: [Read, Bash(git log:*)]",
        "tools: ['Read', \"Bash(git log:*)\"]",
        "tools:\n  - Read\n  - Bash(git log:*)",
        "tools:\n- Read # why\n- Bash(git log:*)",
        "tools:\n  Read: true\n  Bash(git log:*): yes",
        "tools: {'*': false, Read: true, 'Bash(git log:*)': true}",
        "mine: &t [Read, Bash(git log:*)]\ntools: *t",
    ] {
        assert_eq!(
            frontmatter(yaml).tools().allowed().unwrap(),
            ["Read", "Bash(git log:*)"],
            "{yaml}"
        );
    }
    let switched_off = frontmatter("tools:\n  write: false\n  bash: false");
    assert!(
        switched_off.tools().permits(Capability::Read)
            && !switched_off.tools().permits(Capability::Run)
    );
    assert!(frontmatter("tools: *").tools().permits(Capability::Run));
    assert!(!frontmatter("tools: []").tools().permits(Capability::Read));
}

#[test]
fn an_agents_own_model_beats_the_hints() {
    let read =
        frontmatter("model: ['GPT-5 (copilot)', sonnet]\nmodel_my_local: qwen3\neffort: high");
    assert_eq!(read.model("my-local"), Choice::Exact("qwen3"));
    assert_eq!(
        read.model("other"),
        Choice::Hints(&["GPT-5 (copilot)".to_owned(), "sonnet".to_owned()])
    );
    assert_eq!(read.effort("my-local"), Choice::Hints(&["high".to_owned()]));
}

#[test]
fn other_tools_keys_are_kept() {
    let read = frontmatter(
        "name: x\nmode: subagent\ntemperature: 0.1\nargument-hint: [a] [b]\nglobs: *.ts\noptions: {a: [no, true, ~]}",
    );
    let expected = json!({"name": "x", "mode": "subagent", "temperature": 0.1, "argument-hint": "[a] [b]", "globs": "*.ts", "options": {"a": ["no", true, null]}});
    assert_eq!(json!(read.other()), expected);
    assert_eq!(frontmatter("seed: 42").other()["seed"], 42);
}

#[test]
fn a_misspelt_key_is_an_error() {
    for (key, meant) in [
        ("disalowedTools", "disallowedTools"),
        ("disallowTools", "disallowedTools"),
        ("Tools", "tools"),
        ("tool", "tools"),
        ("modle", "model"),
        ("efort_local", "effort_local"),
        ("depends_on", "dependsOn"),
    ] {
        let fault = fault(&header(&format!("{key}: x")));
        assert_eq!(
            (fault.code(), fault.help()),
            ("P031", Some(format!("did you mean `{meant}`?")))
        );
    }
}

#[test]
fn broken_frontmatter_is_an_error_with_its_line() {
    for (text, line) in [
        ("\n---\ntools: Read\nText.", 2),
        ("--\ntools: Read\n---\nText.", 1),
        ("tools: Read\n---\nText.", 1),
        ("---\nlabel: é\ntools: [Read, Grep\n---\nText.", 3),
        ("---\ndescription: \"open\n---\nText.", 2),
        ("---\ndescription: \"open\ntools: Read\nlabel: 12\"\n---\nText.", 2),
        ("---\ndescription: x\n  tools: Read\n---\nText.", 3),
        ("---\nlabel: a\nlabel: b\n---\nText.", 3),
        ("---\ntools: Read\nallowedTools: Bash\n---\nText.", 3),
        ("---\njust words\n---\nText.", 2),
        ("---\nx: &a {tools: Read}\n<<: *a\n---\nText.", 3),
    ] {
        let fault = fault(text);
        assert_eq!((fault.code(), fault.position().unwrap().0), ("P030", line), "{fault}");
    }
}

#[test]
fn a_closing_bracket_needs_no_indentation() {
    let read = frontmatter("model: [\n  haiku, # cheap\n]\nlabel: L");
    assert_eq!(read.model("x"), Choice::Hints(&["haiku".to_owned()]));
    assert_eq!(frontmatter("{\n\"description\":\n\"D\"\n}").description(), Some("D"));
}

#[test]
fn a_no_break_space_is_named() {
    assert!(fault(&header("label: a\ntools:\u{a0}Read")).help().unwrap().contains("U+00A0"));
}

#[test]
fn a_value_of_the_wrong_kind_is_an_error() {
    for yaml in [
        "report: maybe",
        "tools: [[a]]",
        "tools: {a: ask}",
        "label: [a]",
        "literal: some",
        "waive: [a]",
        "waive: {a: true}",
    ] {
        assert_eq!(fault(&header(yaml)).code(), "P032", "{yaml}");
    }
}

#[test]
fn yaml_that_explodes_is_refused() {
    let laughs: String =
        (1..30).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1)).collect();
    assert_eq!(fault(&header(&format!("a0: &a0 x\n{laughs}"))).code(), "P030");
    assert_eq!(fault(&header(&format!("a:\n  {}x", "- ".repeat(50_000)))).code(), "P030");
}

#[test]
fn what_follows_the_frontmatter_is_the_body() {
    assert_eq!(render("---\n---\n\nA\n---\nb: c\n---\n"), "\nA\n---\nb: c\n---\n");
    assert_eq!(render("Title\n---\nText"), "Title\n---\nText");
}

#[test]
fn graph_keys_must_agree_with_the_flow() {
    let agreeing = "type: draft\ndependsOn: [collect, outline]\nseed: false\nsink: false\noptional: false\nrunnerSeeded: false";
    assert!(check(&[("draft", &header(agreeing))]).diagnostics.is_empty());
    for yaml in [
        "type: other",
        "dependsOn: draft",
        "dependsOn: [colect]",
        "seed: true",
        "sink: true",
        "optional: yes",
        "runnerSeeded: true",
    ] {
        assert_eq!(fault(&header(yaml)).code(), "P033", "{yaml}");
    }
    assert_eq!(fault_of(&[("outline", &header("dependsOn: [draft]"))]).code(), "P033");
}

#[test]
fn a_write_tool_needs_edits() {
    for tool in [
        "Write",
        "Edit(src/**)",
        "MultiEdit",
        "NotebookEdit",
        "edit/editFiles",
        "write_file",
        "apply_patch",
    ] {
        let text = header(&format!("tools: Read, {tool}"));
        assert_eq!(
            (fault(&text).code(), fault(&text).position()),
            ("P034", Some((2, 14))),
            "{tool}"
        );
        assert!(check(&[("outline", &text)]).set.is_some());
    }
    assert_eq!(fault(&header("tools: {write: true, bash: false}")).code(), "P034");
    assert!(
        check(&[(
            "draft",
            &header("tools: Bash, TodoWrite, mcp__a__write\ndisallowedTools: Write")
        )])
        .diagnostics
        .is_empty()
    );
}

#[test]
fn edits_with_no_way_to_write_is_a_warning() {
    for yaml in ["tools: Read", "disallowedTools: Write, Edit, Bash"] {
        let warning = fault_of(&[("outline", &header(yaml))]);
        assert_eq!((warning.code(), warning.is_error()), ("P035", false));
    }
    assert!(check(&[("outline", &header("tools: Bash"))]).diagnostics.is_empty());
}

#[test]
fn only_a_string_can_do_without_a_report() {
    assert!(!frontmatter("report: false").report());
    assert_eq!(codes(&check(&[("outline", &header("report: false"))])), ["P036"]);
}

#[test]
fn a_closing_bracket_may_stand_below_its_key_at_any_depth() {
    let read = frontmatter(
        "description: Use when: x\ntools: [\n  Read,\n]\non:\n  labels: [\n    a\n  ]\n  b: {\n  }",
    );
    assert_eq!(read.tools().allowed().unwrap(), ["Read"]);
    assert_eq!(read.other()["on"], json!({"labels": ["a"], "b": {}}));
}

#[test]
fn tools_may_be_a_map_of_settings() {
    for (yaml, allowed) in [
        (
            "web-fetch:\n  bash: [\"git log:*\", ls]",
            &["web-fetch", "bash(git log:*)", "bash(ls)"][..],
        ),
        ("github: {toolsets: [all]}\n  timeout: 120", &["github"]),
        ("github:\n    allowed: [get_issue]", &["mcp__github__get_issue"]),
        ("cache-memory: [{id: a}, {id: b}]\n  bash: []", &["cache-memory"]),
        ("github:\n  bash: false\n  grep: true", &["github", "grep"]),
    ] {
        let yaml = format!("tools:\n  {yaml}");
        assert_eq!(codes(&check(&[("draft", &header(&yaml))])), [""; 0], "{yaml}");
        assert_eq!(frontmatter(&yaml).tools().allowed().unwrap(), allowed);
    }
    let read =
        frontmatter("tools: {web-fetch: , bash: ['git log:*'], github: {allowed: [get_issue]}}");
    let tools = read.tools();
    assert!(tools.permits(Capability::Fetch) && !tools.permits(Capability::Read));
    assert!(
        tools.permits_use(Capability::Run, "git log -1")
            && !tools.permits_use(Capability::Run, "ls")
    );
    assert!(
        tools.permits_mcp("github", "get_issue") && !tools.permits_mcp("github", "close_issue")
    );
    assert_eq!(fault(&header("tools:\n  edit:")).code(), "P034");
}

#[test]
fn a_misspelt_tool_is_a_warning() {
    for (yaml, meant) in [
        ("tools: Raed", "Read"),
        ("tools: Read, Bsah(git:*)", "Bash"),
        ("disallowedTools: [WebFecth]", "WebFetch"),
        ("tools: {wirte: false}", "Write"),
        ("tools: [search/codebsae]", "Codebase"),
    ] {
        let warning = fault(&header(yaml));
        assert_eq!((warning.code(), warning.is_error()), ("P039", false), "{yaml}");
        assert!(warning.help().unwrap().contains(&format!("did you mean `{meant}`?")), "{warning}");
    }
    let others = "tools: Task, TodoWrite, NotebookRead, BashOutput, batch, lsp, github, git, mcp__raed, a/raed";
    assert_eq!(codes(&check(&[("draft", &header(others))])), [""; 0]);
}

#[test]
fn many_misspelt_tools_hide_no_error() {
    let text = format!("---\ntools: {}\n---\n{{{{nothing}}}}", "Raed ".repeat(30));
    assert_eq!(codes(&check(&[("draft", &text)])).last(), Some(&"P001"));
}
