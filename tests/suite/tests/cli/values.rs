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
