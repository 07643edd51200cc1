//! Inputs, traits and flags, from options and from files.

use preflow_test_support::{Ran, Sandbox};
use serde_json::{Value, json};

use crate::BINARY;

#[track_caller]
fn seen(sandbox: &Sandbox, options: &str) -> Value {
    sandbox.line(&format!("run echo-back {options}")).exits(0).json()
}

#[test]
fn text_is_read_by_the_type_of_its_input() {
    let options = r#"--input text=12 --input times=12 --input ratio=0.5 --input tags=["a"] --input place={"city":"Oslo"} --flag loud=true"#;
    let expected = json!({
        "text": "12", "times": 12, "ratio": 0.5, "tone": "plain", "tags": ["a"],
        "place": {"city": "Oslo"}, "pin_length": 0, "has_readme": false, "loud": true,
    });
    assert_eq!(seen(&Sandbox::new(BINARY), options), expected);
}

#[test]
fn a_variant_has_both_its_spellings() {
    let sandbox = Sandbox::new(BINARY);
    let spellings = [
        ("very_formal", "very_formal"),
        ("VeryFormal", "very_formal"),
        ("Casual", "yo"),
        ("yo", "yo"),
    ];
    for (typed, json) in spellings {
        assert_eq!(seen(&sandbox, &format!("--input text=x --input tone={typed}"))["tone"], json);
    }
}

#[test]
fn a_blank_value_takes_the_default() {
    let seen =
        seen(&Sandbox::new(BINARY), "--input text=a=b --input times= --input tone= --input ratio=");
    assert_eq!(
        [&seen["text"], &seen["times"], &seen["tone"], &seen["ratio"]],
        [&json!("a=b"), &json!(1), &json!("plain"), &Value::Null]
    );
}

#[test]
fn an_at_sign_names_a_file_unless_it_is_doubled() {
    let sandbox = Sandbox::new(BINARY);
    sandbox.write("note", "\u{feff}one\r\ntwo\r\n");
    assert_eq!(seen(&sandbox, "--input text=@note")["text"], "one\ntwo");
    assert_eq!(seen(&sandbox, "--input text=@@note")["text"], "@note");
}

#[test]
fn a_trait_is_detected_and_can_be_overruled() {
    let sandbox = Sandbox::new(BINARY);
    sandbox.write("project/README.md", "");
    assert_eq!(seen(&sandbox, "--input text=x --dir project")["has_readme"], true);
    assert_eq!(
        seen(&sandbox, "--input text=x --dir project --trait has-readme=false")["has_readme"],
        false
    );
}

#[test]
fn a_secret_comes_from_its_variable() {
    let sandbox = Sandbox::new(BINARY);
    let mut command = sandbox.command();
    command.args(["run", "echo_back", "--input", "text=x"]).env("PREFLOW_SECRET_PIN", "8642");
    assert_eq!(Ran::of(&mut command).exits(0).json()["pin_length"], 4);
}

#[test]
fn a_file_of_inputs_means_the_same_in_any_format_and_however_it_was_saved() {
    let files = [
        (
            "json",
            "{\n  \"text\": \"2024-05-06\", \"tone\": \"no\",\n  \"place\": {\"city\": \"Tromsø\"}\n}\n",
        ),
        ("toml", "# Today's\ntext = 2024-05-06\ntone = \"no\"\n[place]\ncity = \"Tromsø\"\n"),
        ("yaml", "---\ntext: 2024-05-06\ntone: no\nplace:\n  city: Tromsø\n"),
    ];
    let sandbox = Sandbox::new(BINARY);
    for (extension, text) in files {
        let windows = format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"));
        let utf16 = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for (name, bytes) in
            [(extension, text.into()), ("txt", windows.into_bytes()), (extension, utf16)]
        {
            sandbox.write(format!("inputs.{name}"), bytes);
            let seen = seen(&sandbox, &format!("--inputs inputs.{name} --input times=3"));
            let got = json!([seen["text"], seen["tone"], seen["place"]["city"], seen["times"]]);
            assert_eq!(got, json!(["2024-05-06", "no", "Tromsø", 3]), "{extension} as {name}");
        }
    }
}

#[test]
fn a_fault_in_a_file_of_inputs_names_its_line() {
    let faults: [(&str, &[u8], &str); 8] = [
        (
            "a.json",
            b"{\n\"text\": \"x\",\n\"tims\": 2}",
            "unknown input `tims`; did you mean `times`?",
        ),
        ("a.toml", b"text = 'x'\n\ntims = 2", "did you mean `times`?"),
        ("a.yaml", b"text: x\n\ntims: 2", "did you mean `times`?"),
        ("b.yaml", b"text: x\n\ntimes: [2]", "input times: expected integer"),
        ("c.json", b"{\n\"text\": \"x\",\n}", "not valid JSON: trailing comma"),
        ("c.toml", b"text = 'x'\n\ntimes = ", "not valid TOML"),
        ("c.yaml", b"text: x\n\ntext: y", "duplicate"),
        ("d.json", b"\n\n[]", "expected a map"),
    ];
    let sandbox = Sandbox::new(BINARY);
    for (name, content, cause) in faults {
        sandbox.write(name, content);
        sandbox
            .run(&["run", "echo-back", "--inputs", name])
            .exits(2)
            .says(&format!("{name}:3:"))
            .says(cause);
    }
    sandbox.write("latin.yaml", b"times: 2\ntext: caf\xe9");
    sandbox
        .line("run echo-back --inputs latin.yaml")
        .exits(2)
        .says("line 2 is not UTF-8, and may be Latin-1");
    sandbox.line("run echo-back --inputs /dev/zero").exits(2).says("over the limit of 16 MiB");
}

#[test]
fn a_parameter_that_is_written_as_an_option_is_told_how_to_be_passed() {
    let sandbox = Sandbox::new(BINARY);
    for (line, tip) in [
        ("run echo-back --text x", "pass --input text=<"),
        ("run echo-back --times=2", "pass --input times=<integer>"),
        ("graph echo-back text=x", "pass --input text=<"),
        ("run echo-back --loud", "pass --flag loud=<"),
        ("run echo-back --has-readme", "pass --trait has_readme=<"),
        ("run echo-back --pin 1234", "set PREFLOW_SECRET_PIN"),
        ("run echo-back --dry-rn", "--dry-run"),
    ] {
        sandbox.line(line).exits(2).says(tip);
    }
}

#[test]
fn text_in_a_file_is_taken_as_written_at_any_depth() {
    let sandbox = Sandbox::new(BINARY);
    let everywhere = ["42", "1.10", "-0", "1e3", "true"];
    for (name, form, more) in [
        (
            "a.json",
            r#"{"text": X, "tags": [X], "place": {"city": X}}"#,
            &["12345678901234567890123", "12e4567"][..],
        ),
        (
            "a.toml",
            "text = X\ntags = [X]\nplace.city = X",
            &["0x1F", "1_000", "inf", "2024-05-06 07:08:09"],
        ),
        (
            "a.yaml",
            "text: X\ntags: [X]\nplace:\n  city: X",
            &["007", "0x1F", "+4712345678", "12e4567", ".inf", "True"],
        ),
    ] {
        for written in everywhere.iter().chain(more) {
            sandbox.write(name, form.replace('X', written));
            let seen = seen(&sandbox, &format!("--inputs {name}"));
            assert_eq!(
                [&seen["text"], &seen["tags"][0], &seen["place"]["city"]],
                [written; 3],
                "{name}"
            );
        }
    }
    sandbox.write("b.yaml", "text: ''\ntimes: 007\nratio: 08\nplace:");
    let seen = seen(&sandbox, "--inputs b.yaml");
    assert_eq!(
        json!([seen["text"], seen["times"], seen["ratio"], seen["place"]]),
        json!(["", 7, 8.0, null])
    );
    for (name, content, cause) in [
        ("c.yaml", "times: 1\ntext: [WIP]", "put it in quotes"),
        ("c.json", "{\n\"text\": [1]}", "input text: expected"),
        ("c.toml", "text = 'x'\nratio = nan", "must be finite"),
    ] {
        sandbox.write(name, content);
        sandbox
            .run(&["run", "echo-back", "--inputs", name])
            .exits(2)
            .says(&format!("{name}:2:"))
            .says(cause);
    }
}

#[test]
fn a_key_that_stands_twice_in_json_is_warned_of() {
    let sandbox = Sandbox::new(BINARY);
    sandbox.write(
        "a.json",
        "{\"text\": [], \"place\": {\"city\": \"a\",\n \"city\": \"b\"},\n\"text\": \"c\"}",
    );
    let ran = sandbox.line("run echo-back --inputs a.json").exits(0);
    let ran =
        ran.says("a.json:2:2: the key `city` is given twice").says("a.json:3:1: the key `text`");
    assert_eq!([&ran.json()["text"], &ran.json()["place"]["city"]], ["c", "b"]);

    sandbox.write("config.json", r#"{"flags": {"loud": true, "loud": false}}"#);
    sandbox
        .line("run echo-back --input text=x --config config.json")
        .exits(0)
        .says("`loud` is given twice");
}

#[test]
fn each_limit_of_a_file_of_inputs_is_stated_and_can_be_reached() {
    let (sandbox, manual) = (Sandbox::new(BINARY), include_str!("../../../../docs/cli.md"));
    let run = |name: &str, content: String| {
        sandbox.write(name, content);
        sandbox.run(&["run", "echo-back", "--inputs", name])
    };
    // In TOML, the outermost table is no level.
    for (name, form, limit, lists) in [
        ("a.json", "{\"ratio\": X}", 127, 126),
        ("a.toml", "ratio = X", 80, 80),
        ("a.yaml", "ratio: X", 64, 63),
    ] {
        let nested = |depth| form.replace('X', &("[".repeat(depth) + &"]".repeat(depth)));
        run(name, nested(lists)).exits(2).says("input ratio: expected");
        for depth in [lists + 1, 100_000] {
            run(name, nested(depth)).exits(2).says(&format!("the limit of {limit} levels"));
        }
        assert!(manual.contains(&format!("{limit} levels")));
    }
    let deep = format!("run echo-back --input tags={}", "[".repeat(200));
    sandbox.line(&deep).exits(2).says("the limit of 127 levels");

    let laughs = (1..30).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1));
    for content in [
        format!("tags: [{}]", "a,".repeat(250_000)),
        format!("a0: &a0 x\n{}", String::from_iter(laughs)),
    ] {
        run("b.yaml", content).exits(2).says("the limit of 250000 keys and values");
    }
    assert!(manual.contains("250,000 keys and values"));
    run("b.yaml", format!("text: &a x\ntags: [{}]", "*a,".repeat(500))).exits(0);
}

#[test]
fn what_was_pasted_into_a_file_is_named() {
    let sandbox = Sandbox::new(BINARY);
    for (name, content, cause) in [
        ("a.json", "```json\n{}\n```", "Markdown fence"),
        ("a.toml", "```toml\ntext = 'x'\n```", "Markdown fence"),
        ("a.yaml", "```yaml\ntext: x\n```", "Markdown fence"),
        ("b.toml", "text =\u{a0}'x'", "U+00A0"),
        ("b.yaml", "text:\u{a0}x", "U+00A0"),
        ("b.json", "{“text”: “x”}", "curly quotes"),
        ("c.json", "// Mine\n{}", "JSON has no comments"),
        ("d.json", "{\"ratio\": NaN}", "JSON has no NaN"),
    ] {
        sandbox.write(name, content);
        sandbox.run(&["run", "echo-back", "--inputs", name]).exits(2).says(cause);
    }
}

#[test]
fn a_whole_number_may_have_a_point_in_json() {
    let sandbox = Sandbox::new(BINARY);
    sandbox.write("a.json", r#"{"text": "x", "times": 1200.0}"#);
    assert_eq!(seen(&sandbox, "--inputs a.json")["times"], 1200);
    sandbox.write("a.json", r#"{"text": "x", "times": 1.5}"#);
    sandbox.line("run echo-back --inputs a.json").exits(2).says("expected integer, found 1.5");
}
