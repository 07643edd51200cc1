//! Finds secrets in texts and in JSON, and puts the placeholder in their place.

use serde_json::Value;

use super::escaped::{Match, matches};
use super::{REDACTED, Secret};

/// A shorter part of a secret, such as a line that is one `}`, also stands in texts that are no secret.
const MIN_PART_BYTES: usize = 8;

/// Replaces secrets by the placeholder: as they are, with any of the escapes of JSON, and with either line end.
#[derive(Clone, Default)]
pub struct Redactor {
    /// Each secret and its [`parts`], sorted. None is empty.
    patterns: Vec<String>,
}

impl std::fmt::Debug for Redactor {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Redactor").finish_non_exhaustive()
    }
}

/// What is a secret by itself: each line of one, and a number without its leading zeros.
pub(crate) fn parts(secret: &str) -> impl Iterator<Item = &str> {
    let number = is_digits(secret).then(|| secret.trim_start_matches('0'));
    let parts = secret.split(['\n', '\r']).map(str::trim).chain(number);
    parts.filter(|part| part.len() >= MIN_PART_BYTES)
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

impl Redactor {
    /// A redactor for these secrets.
    pub fn new<'a>(secrets: impl IntoIterator<Item = &'a Secret>) -> Self {
        let mut redactor = Self::default();
        secrets.into_iter().for_each(|secret| redactor.add(secret.expose()));
        redactor
    }

    /// Adds a secret, unless it is blank.
    pub fn add(&mut self, secret: &str) {
        let whole = secret.trim().replace("\r\n", "\n");
        for pattern in parts(&whole).chain([&*whole]).filter(|pattern| !pattern.is_empty()) {
            if let Err(at) = self.patterns.binary_search_by(|known| known.as_str().cmp(pattern)) {
                self.patterns.insert(at, pattern.to_owned());
            }
        }
    }

    /// Whether there are no secrets to remove.
    pub fn is_empty(&self) -> bool {
        self.patterns.is_empty()
    }

    /// Removes the secrets from a text.
    pub fn text(&self, text: String) -> String {
        if self.cannot_be_in(&text) { text } else { self.scan(&text, &mut 0, true).0 }
    }

    /// Removes the secrets from every string, key and number. Such a number becomes a string.
    pub fn json(&self, json: Value) -> Value {
        self.within(json, true)
    }

    /// Removes the secrets from every string and key, so that the JSON still fits its type.
    pub(crate) fn strings(&self, json: Value) -> Value {
        self.within(json, false)
    }

    /// Whether a number, as it is written, is a secret. One that only holds a short secret is a coincidence.
    pub(crate) fn is_secret_number(&self, number: &str) -> bool {
        fn digits(number: &str) -> &str {
            number.strip_suffix(".0").unwrap_or(number).trim_start_matches(['-', '0'])
        }
        self.patterns.iter().any(|pattern| match pattern.len() {
            MIN_PART_BYTES.. => number.contains(pattern),
            _ => {
                is_digits(pattern)
                    && !digits(number).is_empty()
                    && digits(number) == digits(pattern)
            }
        })
    }

    fn within(&self, json: Value, numbers: bool) -> Value {
        match json {
            _ if self.is_empty() => json,
            Value::String(text) => self.text(text).into(),
            Value::Number(n) if numbers && self.is_secret_number(&n.to_string()) => REDACTED.into(),
            Value::Array(items) => items.into_iter().map(|it| self.within(it, numbers)).collect(),
            Value::Object(fields) => {
                let field = |(name, value)| (self.text(name), self.within(value, numbers));
                Value::Object(fields.into_iter().map(field).collect())
            }
            Value::Null | Value::Bool(_) | Value::Number(_) => json,
        }
    }

    /// True of nearly every text, and much quicker than a scan.
    fn cannot_be_in(&self, text: &str) -> bool {
        let starts = |pattern: &String| text.contains(pattern.lines().next().unwrap_or_default());
        self.is_empty() || !(text.contains('\\') || self.patterns.iter().any(starts))
    }

    /// The text without its secrets, and how many of its bytes that covers. Unless it has `ended`, that is
    /// only as far as what could be the start of a secret.
    ///
    /// `replaced` counts the bytes at the start, and afterwards those after the covered part, that belong to
    /// a secret whose placeholder has been written.
    pub(super) fn scan(&self, text: &str, replaced: &mut usize, ended: bool) -> (String, usize) {
        let (mut shown, mut end) = (String::with_capacity(text.len()), text.len());
        for (at, next) in text.char_indices() {
            let rest = &text[at..];
            let all = self.starting_like(rest).iter().flat_map(|pattern| matches(rest, pattern));
            match all.filter(|found| !(ended && *found == Match::Partial)).max() {
                Some(Match::Partial) => {
                    end = at;
                    break;
                }
                // Secrets that overlap go as one, so that no part of either shows.
                Some(Match::Whole(length)) => {
                    if at >= *replaced {
                        shown += REDACTED;
                    }
                    *replaced = (*replaced).max(at + length);
                }
                _ if at >= *replaced => shown.push(next),
                _ => {}
            }
        }
        *replaced = replaced.saturating_sub(end);
        (shown, end)
    }

    /// The patterns that a text could start with, judged by its bytes up to the first that may stand for another.
    fn starting_like(&self, text: &str) -> &[String] {
        let mut like = &self.patterns[..];
        for (at, byte) in text.bytes().take_while(|byte| !b"\\\r".contains(byte)).enumerate() {
            // One that ends here is sorted first.
            if like.first().is_none_or(|first| first.len() == at) {
                break;
            }
            like = &like[like.partition_point(|it| it.as_bytes()[at] < byte)..];
            like = &like[..like.partition_point(|it| it.as_bytes()[at] == byte)];
        }
        like
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::{Redactor, Secret};

    fn redactor(secret: &str) -> Redactor {
        Redactor::new([&Secret::new(secret)])
    }

    #[test]
    fn a_secret_goes_however_json_escapes_it() {
        let redactor = redactor("ä&\"/\\n😀");
        for form in [
            "ä&\"/\\n😀",
            r#"ä&\"/\\n😀"#,
            r#"\u00e4&\"/\\n\ud83d\ude00"#,
            r"\u00E4\u0026\u0022\/\u005Cn\uD83D\uDE00",
            r#"\\u00e4&\\\"/\\\\n\\ud83d\u005cude00"#,
        ] {
            assert_eq!(redactor.text(format!(r"\q {form} \u12")), r"\q [secret] \u12", "{form}");
        }
        let near = r#"\u00e4&\"/\\n\ud83d \ü\"#;
        assert_eq!(redactor.text(near.to_owned()), near);
    }

    #[test]
    fn a_secret_of_several_lines_goes_whole_and_line_by_line() {
        for secret in
            ["{\n  first line\n  second line\n}\n", "{\r\n  first line\r\n  second line\r\n}"]
        {
            for (text, expected) in [
                ("<{\n  first line\n  second line\n}>", "<[secret]>"),
                ("<{\r\n  first line\r\n  second line\r\n}>", "<[secret]>"),
                (r"<{\r\n  first line\r\n  second line\r\n}>", "<[secret]>"),
                ("1: {\n2: first line\n3: second line", "1: {\n2: [secret]\n3: [secret]"),
            ] {
                assert_eq!(redactor(secret).text(text.to_owned()), expected);
            }
        }
    }

    #[test]
    fn a_number_goes_if_it_is_a_short_secret_or_holds_a_long_one() {
        let numbers = json!([731, -731, 731.0, 17_315, 0]);
        let gone = json!(["[secret]", "[secret]", "[secret]", 17_315, 0]);
        assert_eq!(redactor("0731").json(numbers.clone()), gone);
        assert_eq!(redactor("0731").strings(numbers.clone()), numbers);
        let long = json!([48_151_623, 9_481_516_239_u64, 4_815_162]);
        assert_eq!(redactor("0048151623").json(long), json!(["[secret]", "[secret]", 4_815_162]));
    }
}
