//! Keys, tokens and passwords.

use super::pattern::{Pattern, pattern};
use super::{Hit, Rule};

/// Each pattern's first group is the secret.
static KINDS: [(Pattern, &str); 13] = [
    (
        pattern!(
            r"(?:\b(?:mysql\w*|sshpass)\b[^\n]{0,80}?\s-p\s?|\s--password[= ]|\bcurl\b[^\n]{0,80}?\s(?:-u|--user)\s[\w.@-]+:)([\w+/=!#%^&@~.-]{8,})"
        ),
        "a password in a command",
    ),
    (pattern!(r"\b((?:AKIA|ASIA)[A-Z0-9]{16})\b"), "an AWS access key"),
    (
        pattern!(r"\b(gh[pousr]_[A-Za-z0-9]{36,}|github_pat_\w{40,}|glpat-[\w-]{20,})"),
        "a GitHub or GitLab token",
    ),
    (pattern!(r"\b(sk-[\w-]{32,}|hf_[A-Za-z0-9]{30,}|gsk_[A-Za-z0-9]{40,})"), "a model API key"),
    (pattern!(r"\b([sr]k_live_[A-Za-z0-9]{20,}|whsec_[A-Za-z0-9]{24,})"), "a Stripe secret"),
    (
        pattern!(r"(\bxox[abprs]-[A-Za-z0-9-]{20,}|hooks\.slack\.com/services/[A-Za-z0-9/]{30,})"),
        "a Slack token or webhook",
    ),
    (pattern!(r"\b(AIza[\w-]{35}|GOCSPX-[\w-]{24,})"), "a Google key"),
    (
        pattern!(
            r"\b((?:ph[xs]|npm|dop_v1|shpat|lin_api)_[A-Za-z0-9]{30,}|pypi-[\w-]{50,}|SG\.[\w-]{20,}\.[\w-]{30,})"
        ),
        "an API token",
    ),
    (pattern!(r"\b(eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{20,})"), "a signed web token"),
    (
        pattern!(
            r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:\s|\\n)*((?:[A-Za-z0-9+/=]{16,}(?:\s|\\n)*)+)"
        ),
        "a private key",
    ),
    (
        pattern!(r"\b[a-z][a-z0-9+]{1,20}://[\w.%-]*:([^\s@/:'`<>{}$]{8,})@[\w.-]"),
        "a password in a URL",
    ),
    (
        pattern!(r"(?i)\b(?:bearer|authorization:\s*(?:basic|token))\s+([\w+/.=-]{20,})"),
        "an authorization token",
    ),
    (
        pattern!(
            r"(?i)(?:secret|passw(?:or)?d|passphrase|token|(?:api|access|secret|private|account|signing)[ _-]?key)",
            r#"["'`*]{0,2}(?:\s{0,3}[:=]|\s+is)[\s*]{0,4}["'`]?([\w+/=!#%^&@~.-]{12,})"#,
        ),
        "a secret",
    ),
];

/// What marks a value as a stand-in, a name, or a key that is meant to be public.
static NOT_SECRET: Pattern = pattern!(
    r"(?i)example|sample|placeholder|your|dummy|fake|changeme|redacted|x{4}|\.\.\.|12345|abcdef|0{6}|",
    r"password|process\.env|os\.environ|^(?:phc|pk_live|pk_test)_",
);

/// What comes before a token that opens no door.
static CURSOR: Pattern = pattern!(r"(?i)(?:page|next|continuation|cursor|sync)_?token\W{1,6}$");

pub(super) fn find(text: &str) -> Vec<Hit> {
    let mut hits = Vec::new();
    for (pattern, kind) in &KINDS {
        let secrets = pattern.captures_iter(text.as_bytes()).filter_map(|found| found.get(1));
        let message =
            || format!("this looks like {kind}; revoke it, and pass it as a `Secret` input");
        let is_cursor =
            |start: usize| CURSOR.is_match(&text.as_bytes()[start.saturating_sub(32)..start]);
        let real =
            secrets.filter(|secret| looks_random(secret.as_bytes()) && !is_cursor(secret.start()));
        hits.extend(real.map(|secret| Hit {
            rule: Rule::Credential,
            span: secret.range(),
            message: message(),
        }));
    }
    hits
}

/// A generated secret changes between letters, capitals, digits and signs far more often than a name does.
fn looks_random(secret: &[u8]) -> bool {
    let class =
        |byte: &u8| (byte.is_ascii_lowercase(), byte.is_ascii_uppercase(), byte.is_ascii_digit());
    let is_separator = |byte: &u8| b"_-./".contains(byte);
    let pairs = secret.windows(2).filter(|pair| !pair.iter().any(is_separator));
    let changes = pairs.filter(|pair| class(&pair[0]) != class(&pair[1])).count();
    let has_digit = secret.iter().any(u8::is_ascii_digit);
    // Long secrets hold any short word by chance.
    let head = &secret[..secret.len().min(64)];
    (changes * 5 >= secret.len() * if has_digit { 1 } else { 2 }
        || (has_digit && secret.starts_with(b"AKIA")))
        && !NOT_SECRET.is_match(head)
}

/// `text` with all but the start of each credential overwritten, byte for byte.
pub(super) fn mask(text: &str, credentials: &[Hit]) -> String {
    let mut bytes = text.as_bytes().to_vec();
    for Hit { span, .. } in credentials {
        let kept = (span.len() / 8).min(4);
        bytes[span.start + kept..span.end]
            .iter_mut()
            .filter(|byte| byte.is_ascii_graphic())
            .for_each(|byte| *byte = b'*');
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
