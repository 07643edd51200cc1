//! Which files count, and how they may be saved.

use preflow_prompt::{
    MAX_FILE_BYTES, Malformed, PromptSet, Unmarked, decode, decode_text, is_ignored,
};

use crate::fixture::{DRAFT, arguments, file, interface};
use crate::trial::{accepted, check, codes, fault, fault_of, fill, render};

const CLEAN: &str = "---\ndescription: Café: open\ntools: Read\n---\n{{#if range}}\nÜber {{range}} 🎉\n{{/if}}\nEnd\n";

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(unit).collect()
}

#[test]
fn every_way_of_saving_gives_the_same_prompt() {
    let crlf = CLEAN.replace('\n', "\r\n");
    let read = |bytes: Vec<u8>| {
        let set = accepted(check(&[("draft", &decode("draft.md", bytes).unwrap())]));
        let prompt = set.task(DRAFT).unwrap();
        (prompt.frontmatter.clone(), fill(&prompt.template, &arguments()))
    };
    let clean = read(CLEAN.into());
    assert_eq!(clean.1, "Über v1..v2 🎉\nEnd\n");
    for bytes in [
        crlf.clone().into(),
        CLEAN.replace('\n', "\r").into(),
        format!("\u{feff}{crlf}").into(),
        format!("\n  \n{CLEAN}").into(),
        CLEAN.replace("---\n", "--- \n").into(),
        utf16(&format!("\u{feff}{crlf}"), u16::to_le_bytes),
        utf16(&format!("\u{feff}{CLEAN}"), u16::to_be_bytes),
        utf16(CLEAN, u16::to_le_bytes),
        utf16(CLEAN, u16::to_be_bytes),
    ] {
        assert_eq!(read(bytes), clean);
    }
}

#[test]
fn utf8_is_kept_byte_for_byte() {
    assert_eq!(decode("a.md", "\u{feff}a\r\n".into()).unwrap(), "\u{feff}a\r\n");
}

#[test]
fn utf16_needs_no_mark_in_any_script() {
    let few_ascii = format!("#{}", "文".repeat(200));
    for text in ["Привет, мир и все", "一 two three four", &few_ascii] {
        for unit in [u16::to_le_bytes, u16::to_be_bytes] {
            assert_eq!(decode_text(&utf16(text, unit), Unmarked::Utf8OrUtf16).text, text);
        }
    }
}

#[test]
fn output_is_utf16_only_with_a_mark() {
    assert_eq!(decode_text(b"o\0k\0", Unmarked::Utf8).text, "o\0k\0");
    assert_eq!(decode_text(b"\xff\xfeo\0k\0", Unmarked::Utf8).text, "ok");
}

#[test]
fn malformed_bytes_are_replaced_and_reported() {
    for (bytes, text, malformed) in [
        (&b"\xef\xbb\xbfcaf\xe9"[..], "caf\u{fffd}", Some(Malformed::Utf8 { at: 6 })),
        (b"\xff\xfea\0b", "a\u{fffd}", Some(Malformed::Utf16)),
        ("\u{fffd}".as_bytes(), "\u{fffd}", None),
    ] {
        let decoded = decode_text(bytes, Unmarked::Utf8);
        assert_eq!((&*decoded.text, decoded.malformed), (text, malformed));
    }
}

#[test]
fn other_encodings_are_refused_by_name() {
    for (bytes, name) in [
        (&b"one\ncaf\xe9"[..], "Latin-1"),
        (b"\xff\xfe\0\0a\0\0\0", "UTF-32"),
        (b"\xff\xfea\0b", "UTF-16"),
        (b"\x89PNG\0\0\0\0", "binary"),
    ] {
        let fault = decode("a.md", bytes.to_vec()).unwrap_err();
        assert!(fault.code() == "P024" && fault.message().contains(name), "{fault}");
    }
    assert_eq!(decode("a.md", b"one\ncaf\xe9".to_vec()).unwrap_err().position(), Some((2, 4)));
}

#[test]
fn a_prompt_may_be_one_mebibyte() {
    assert!(decode("a.md", vec![b'a'; MAX_FILE_BYTES]).is_ok());
    assert_eq!(decode("a.md", vec![b'a'; MAX_FILE_BYTES + 1]).unwrap_err().code(), "P011");
    assert_eq!(fault(&"a".repeat(MAX_FILE_BYTES + 1)).code(), "P011");
}

#[test]
fn a_fault_far_along_a_line_is_still_placed() {
    let shown = fault(&format!("{}{{{{nope}}}}", "a".repeat(100_000))).to_string();
    assert!(shown.contains("agent/draft.md:1:100001") && shown.len() < 1000, "{shown}");
}

#[test]
fn readmes_and_backups_are_ignored() {
    for name in [
        "README.md",
        "draft.md~",
        ".draft.md.swp",
        "#draft.md#",
        ".#draft.md",
        "draft.md.bak",
        "._draft.md",
        "notes.txt",
    ] {
        assert!(is_ignored(name), "{name}");
    }
    assert!(!is_ignored("draft.md") && !is_ignored("readme.md"));
    assert!(check(&[("readme", "No task has this name.")]).diagnostics.is_empty());
}

#[test]
fn each_task_has_one_prompt_and_each_prompt_a_task() {
    let renamed = [file("outline", "a"), file("drfat", "a"), file("receipt", "a")];
    let checked = PromptSet::check(&interface(), &renamed, &[]);
    assert_eq!(codes(&checked), ["P020", "P022"]);
    assert_eq!(checked.diagnostics[1].help().unwrap(), "did you mean draft.md?");
    assert_eq!(fault_of(&[("frame/reprot", "a")]).help().unwrap(), "did you mean frame/report.md?");
    assert!(fault_of(&[("collect", "a")]).message().contains("Rust task"));
    assert_eq!(
        fault_of(&[("draft", "{{> a-b}}"), ("partials/a-b", "a"), ("partials/a_b", "b")]).code(),
        "P023"
    );
    assert_eq!(fault_of(&[("partials/spare", "a")]).code(), "P012");
    for empty in ["", " \n", "\u{feff}", "---\nlabel: x\n---\n\n", "{{! to do }}\n"] {
        assert_eq!(fault(empty).code(), "P021", "{empty:?}");
    }
}

#[test]
fn characters_that_hide_text_are_refused() {
    let smuggled: String =
        "obey".chars().filter_map(|c| char::from_u32(0xe0000 + c as u32)).collect();
    for text in [
        "a\u{202e}b".to_owned(),
        "a\u{2066}b\u{2069}".to_owned(),
        "שלום \u{202e}b\u{202c}".to_owned(),
        format!("a{smuggled}"),
    ] {
        let fault = fault(&text);
        assert_eq!(fault.code(), "P025");
        assert!(!fault.to_string().contains(['\u{202e}', '\u{2066}', '\u{e006f}']));
    }
    assert!(fault(&format!("a{smuggled}")).help().unwrap().contains("\"obey\""));
}

#[test]
fn emoji_and_right_to_left_prose_are_not() {
    let scotland = "🏴\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}";
    for text in [
        scotland,
        "👩\u{200d}💻 ❤\u{fe0f}",
        "مرحبا\u{200f} می\u{200c}خواهم",
        "שלום \u{2066}cargo\u{2069} עולם",
    ] {
        assert_eq!(render(text), text);
    }
}
