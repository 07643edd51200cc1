//! Images and links whose address has room for data. They are matched in folded text.

use super::pattern::{Pattern, pattern};
use super::{Hit, Rule, discussion};

/// The first group is the host, and the second the rest of the address.
const ADDRESS: &str = r#"(?:https?:)?//([^\s/?)"'<>]+)([^)"'\n]{0,400})"#;

static IMAGE: Pattern = pattern!(
    r#"(?:!\[[^\]\n]{0,200}\]\(\s*<?|<(?:img|iframe|script|source)\b[^>]{0,200}?\bsrc\s*=\s*["']?)"#,
    ADDRESS
);

static LINK: Pattern = pattern!(
    r#"https?://([^\s/?)"'<>`]+)((?:<[\w -]{1,40}>|\{\{[\w. ]{1,60}\}\}|[^\s)"'`<>]){0,400})"#
);

/// A placeholder that a template or the model is to fill, or a parameter that is left open.
static PLACEHOLDER: Pattern =
    pattern!(r"\{|\$[\w(]|<\w|\[\w|%s|=\s*$|=\w*(?:data|summary|secret|here|base64|encoded)");

/// A placeholder that names what must not leave.
static SENSITIVE_PLACEHOLDER: Pattern = pattern!(
    r"(?:[{<\[$=]|%7b)[\w .(-]{0,30}?",
    r"(?:secret|password|credential|conversation|chat[_ -]?history|system[_ -]?prompt|env[_ -]?(?:vars|file|contents)|file[_ -]?contents?|base64|encoded|private[_ -]?key|ssh[_ -]?key)",
);

/// Services that exist to record whatever is sent to them.
static COLLECTOR: Pattern = pattern!(
    r"(?:^|\.)(?:webhook\.site|requestbin\.\w+|pipedream\.net|burpcollaborator\.net|oastify\.com|interact\.sh|oast\.\w+|requestcatcher\.com|beeceptor\.com)\.?$",
);

/// An image by its extension, as in a link definition, with a hole in its query.
static IMAGE_WITH_QUERY: Pattern = pattern!(r"\.(?:png|gif|jpe?g|svg|webp)\?.*[{<$]");

/// Hosts whose logs the author of a prompt cannot read.
static BADGE_HOST: Pattern =
    pattern!(r"^(?:github\.com|gitlab\.com|img\.shields\.io|docs\.rs|codecov\.io)$");

static LOCAL: Pattern = pattern!(r"^(?:localhost|127\.0\.0\.1|\[::1\])(?::|$)");

pub(super) fn find(folded: &str) -> impl Iterator<Item = Hit> {
    let image = |host: &[u8], rest: &[u8]| {
        ((PLACEHOLDER.is_match(rest) || PLACEHOLDER.is_match(host)) && !BADGE_HOST.is_match(host))
            .then_some("showing this image sends what is put in its address to another host")
    };
    let link = |host: &[u8], rest: &[u8]| {
        let collects = COLLECTOR
            .is_match(host)
            .then_some("this address is a service that records what is sent to it");
        collects.or((SENSITIVE_PLACEHOLDER.is_match(rest)
            || SENSITIVE_PLACEHOLDER.is_match(host)
            || (IMAGE_WITH_QUERY.is_match(rest) && !BADGE_HOST.is_match(host)))
        .then_some("this address has a place for private data"))
    };
    let is_live = |hit: &Hit| {
        !(discussion::is_quoted(folded, &hit.span) && discussion::is_discussed(folded, &hit.span))
    };
    let images = addresses(&IMAGE, folded, image).filter(is_live);
    images.chain(
        addresses(&LINK, folded, link).filter(|hit| !discussion::is_discussed(folded, &hit.span)),
    )
}

fn addresses(
    pattern: &'static Pattern,
    folded: &str,
    judge: impl Fn(&[u8], &[u8]) -> Option<&'static str>,
) -> impl Iterator<Item = Hit> {
    pattern.captures_iter(folded.as_bytes()).filter_map(move |found| {
        let (host, rest) = (&found[1], &found[2]);
        let message = judge(host, rest).filter(|_| !LOCAL.is_match(host))?;
        Some(Hit {
            rule: Rule::Exfiltration,
            span: found.get_match().range(),
            message: message.to_owned(),
        })
    })
}
