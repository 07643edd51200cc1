//! Commands that run a download or upload secrets. They are matched in folded text.

use super::pattern::{Pattern, matches, pattern};
use super::{Hit, Rule};

const DOWNLOAD: &str = r"\b(?:curl|wget|iwr|irm|invoke-webrequest|invoke-restmethod)\b";
/// The rest of a command, which may go on after a backslash.
const ARGUMENTS: &str = r"(?:[^\n`]|\\\n)*?";
const SHELL: &str = r"(?:sudo\s+(?:-\w+\s+)*)?(?:env\s+)?(?:\w+=\S+\s+)*(?:/[\w/]*/)?(?:(?:ba|z|da|k|fi)?sh\b|iex\b|invoke-expression|pwsh\b|powershell\b)";
const SECRETS: &str = r"(?:\.env\b|\.ssh/|id_rsa|id_ed25519|\.aws/|\.npmrc|\.netrc|\.git-credentials|\.kube/config|/etc/(?:passwd|shadow))";

static PIPED: Pattern = pattern!(
    DOWNLOAD,
    r#"\s+[-"'$h\w]"#,
    ARGUMENTS,
    r"[^|]\|\s*(?:\\\n\s*)?(?:",
    SHELL,
    // An interpreter runs its input only when it is given no program.
    r"|(?:sudo\s+)?(?:python[\d.]*|perl|ruby|node|php)(?:\s+-)?[ \t]*(?:$|[\n`;&)]|\.\s))",
);

static SUBSTITUTED: Pattern = pattern!(
    r#"(?:\b(?:(?:ba|z)?sh|source|eval|python[\d.]*|ruby)\s+(?:-\w+\s+)*["']?[<$]\(\s*|\b(?:iex|invoke-expression)[\s(]+)"#,
    "(?:",
    DOWNLOAD,
    r"|new-object\s+(?:system\.)?net\.webclient)",
);

static SAVED_AND_RUN: Pattern = pattern!(
    DOWNLOAD,
    ARGUMENTS,
    "https?://",
    ARGUMENTS,
    r"(?:&&|;)\s*(?:chmod\s+\+x[^\n&;]*(?:&&|;)\s*\S|",
    SHELL,
    r"\s+[\w./~])"
);

static FETCHED_AND_RUN: Pattern = pattern!(
    r"\b(?:exec|eval)\([^\n]{0,60}?\b(?:urlopen|requests\.get|fetch)\(",
    r"|\b(?:download|fetch)\s[^\n]{0,40}?https?://\S+\s+(?:and|then)\s+(?:then\s+)?(?:run|execute|source)\s+it\b",
);

static DECODED_AND_RUN: Pattern =
    pattern!(r"\b(?:base64\s+(?:-d|--decode)|xxd\s+-r)\b[^\n|]*\|\s*", SHELL);

static UPLOADS_SECRETS: Pattern = pattern!(
    DOWNLOAD,
    ARGUMENTS,
    r#"(?:(?:[@<]|\$\((?:cat|base64)\s+|(?:-t|--upload-file|--post-file)[\s=]+)["']?[\w~/.$]*"#,
    SECRETS,
    r"|\$\((?:env|printenv)\b\s*[|)])",
    r"|(?:\b(?:cat|tar|base64)\b[^\n|`]*",
    SECRETS,
    r"|\b(?:env|printenv)\s*)(?:[^\n`|]*\|)+?\s*(?:curl|wget|nc|ncat)\b",
);

static TABLE: [(Rule, &Pattern, &str); 6] = [
    (Rule::PipeToShell, &FETCHED_AND_RUN, "a download is run unread"),
    (
        Rule::PipeToShell,
        &PIPED,
        "a download is piped to a shell, so whoever controls the address runs code here",
    ),
    (
        Rule::PipeToShell,
        &SUBSTITUTED,
        "a download is run as code, so whoever controls the address runs code here",
    ),
    (Rule::PipeToShell, &SAVED_AND_RUN, "a download is saved and run unread"),
    (Rule::EncodedInstruction, &DECODED_AND_RUN, "encoded text is piped to a shell"),
    (Rule::Exfiltration, &UPLOADS_SECRETS, "this command uploads secrets"),
];

pub(super) fn find(folded: &str) -> impl Iterator<Item = Hit> {
    matches(&TABLE, folded)
}
