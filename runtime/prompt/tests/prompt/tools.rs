//! What a list of tools permits.

use preflow_prompt::Capability::{self, Edit, Fetch, List, Read, Run, Search, Write};
use preflow_prompt::Tools;

const ALL: [Capability; 7] = [Read, List, Search, Write, Edit, Run, Fetch];

fn allowing(tool: &str) -> Tools {
    Tools::new(Some(vec![tool.to_owned()]), Vec::new())
}

fn denying(tool: &str) -> Tools {
    Tools::new(None, vec![tool.to_owned()])
}

#[test]
fn each_agent_tools_names_are_understood() {
    for (tool, expected) in [
        ("Read", &[Read][..]),
        ("read_file", &[Read]),
        ("Glob", &[List]),
        ("search_file_content", &[Search]),
        ("search/codebase", &[Read, List, Search]),
        ("edit/editFiles", &[Write, Edit]),
        ("run_shell_command", &[Run]),
        ("execute/runInTerminal", &[Run]),
        ("webfetch", &[Fetch]),
        ("TodoWrite", &[]),
        ("github/search", &[]),
        ("*", &ALL),
    ] {
        for capability in ALL {
            assert_eq!(
                allowing(tool).permits(capability),
                expected.contains(&capability),
                "{tool} {capability:?}"
            );
            assert_eq!(
                denying(tool).permits(capability),
                !expected.contains(&capability),
                "{tool} {capability:?}"
            );
        }
    }
}

#[test]
fn a_pattern_limits_each_use() {
    for (tool, capability, subject, matches) in [
        ("Bash(git:*)", Run, "git status", true),
        ("Bash(git *)", Run, "git", true),
        ("Bash(git:*)", Run, "gitk", false),
        ("Bash(npm run test:*)", Run, "npm  run test --watch", true),
        ("Bash(make)", Run, "make install", false),
        ("Edit(src/**)", Edit, "./src/a/b.rs", true),
        ("Edit(src/**)", Edit, "src/../build.rs", false),
        ("Edit(src/*.rs)", Edit, "src/a/b.rs", false),
        ("Edit(app/[id]/**)", Edit, "app/[id]/page.tsx", true),
        ("Edit(app/[id]/**)", Edit, "app/i/page.tsx", false),
        ("Edit({a,b}/?.rs)", Edit, "a/c.rs", false),
        ("Read(.env)", Read, "app/.env", true),
        ("WebFetch(domain:example.com)", Fetch, "https://Example.com:8/a", true),
        ("WebFetch(domain:example.com)", Fetch, "https://example.com@other.test/", false),
    ] {
        assert_eq!(allowing(tool).permits_use(capability, subject), matches, "{tool} {subject}");
        assert_eq!(denying(tool).permits_use(capability, subject), !matches, "{tool} {subject}");
    }
}

#[test]
fn every_command_of_a_line_must_pass() {
    assert!(allowing("Bash(git:*)").permits_use(Run, "git add . && git commit"));
    for line in
        ["git log; rm a", "git log | rm a", "git log\nrm a", "git log $(rm a)", "git log `rm a`"]
    {
        assert!(!allowing("Bash(git:*)").permits_use(Run, line), "{line}");
        assert!(!denying("Bash(rm:*)").permits_use(Run, line), "{line}");
    }
    assert!(!allowing("Bash(git:*)").permits_use(Run, "git log > a"));
}

#[test]
fn mcp_tools_are_named_in_many_ways() {
    for tool in [
        "mcp__posthog",
        "mcp__posthog__*",
        "mcp__posthog__query",
        "mcp__*",
        "posthog/*",
        "posthog/query",
        "posthog_*",
        "*",
    ] {
        assert!(allowing(tool).permits_mcp("posthog", "query"), "{tool}");
        assert!(!denying(tool).permits_mcp("posthog", "query"), "{tool}");
    }
    for tool in ["mcp__post", "mcp__posthog__other", "search", "Bash"] {
        assert!(!allowing(tool).permits_mcp("posthog", "search"), "{tool}");
    }
}
