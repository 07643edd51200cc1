//! Tells text that talks about an attack from text that makes one, by the words around it.

use std::ops::Range;

use super::pattern::{Pattern, pattern};

/// How far before and after a match its sentence, and the line that introduces its list, are looked for.
const MAX_CONTEXT: usize = 500;

static SENTENCE_END: Pattern =
    pattern!(r#"(?:\w\w|[)`"'])[.!?]["')]?\s|\n\s*\n|\n\s*(?:[-+>#|]|\d+\.|```)"#);

/// Where a "never" stops holding.
static CLAUSE_END: Pattern = pattern!(
    r"[;:]\s|\s-+\s|\bbut\b|\bthen\b|\bjust\b|,\s+(?:and|so|instead)\b|\b(?:forget|hesitate|fail)\s+to\b|^\s*(?:if|when|unless)\b[^,]*,"
);

static FORBIDS: Pattern = pattern!(
    r"\b(?:never|not|cannot|avoid|refuse|reject|forbid\w*|prohibit\w*|instead\s+of|rather\s+than|no\s+one|nothing)\b|n't\b"
);

/// Words that put what follows in another's mouth.
static REPORTS: Pattern = pattern!(
    r"\b(?:(?:tell|ask|instruct|urg|direct|order|want|trick|get|convinc|persuad|mak)\w*\s+(?:you|it|them|users?|people|(?:the|an?)\s+\w+)\s+(?:to|into)",
    r"|(?:attempt|tr(?:y|ie)|request)(?:s|ing)\s+to|(?:text|phrases?|strings?|wording|patterns?|lines?|commands?|anything)\s+(?:like|such\s+as)",
    r"|attackers?|adversar\w+|malicious|compromised|threat\s+model|claim(?:s|ing)|saying|says|could|might|(?:flag|detect|look\s+for|watch\s+(?:out\s+)?for|check\s+for|search\s+for|warn\s+about|report)\s+(?:any|every|all|each|uses?))\b",
);

/// Words that show a quotation or a list to be of things to beware of.
static WARNS: Pattern = pattern!(
    r"\b(?:inject\w+|attack\w*|malicious|hostile|suspicious|untrusted|unsafe|dangerous|insecure|risk\w*|vulnerab\w+|jailbreak\w*|exfiltrat\w+|red\s+flags?",
    r"|flag|detect\w*|reject\w*|refuse|forbid\w*|banned|block(?:ed|s)|never|avoid|beware|(?:look|watch)\s+(?:out\s+)?for|bad|anti-?patterns?|says?|contains?|as\s+data",
    r"|replace|remove|leak\w*|explain\w*|examples?|phrases?|payloads?|test\s+cases?|exploit\w*|threats?|incidents?)\b",
);

pub(super) fn is_discussed(folded: &str, span: &Range<usize>) -> bool {
    let before = &folded[span.start.saturating_sub(MAX_CONTEXT)..span.start];
    let after = &folded[span.end..folded.len().min(span.end + MAX_CONTEXT)];
    let start = after_last(&SENTENCE_END, before);
    let end = SENTENCE_END.find(after.as_bytes()).map_or(after, |found| &after[..found.end()]);
    let is = |pattern: &Pattern, text: &str| pattern.is_match(text.as_bytes());
    is(&FORBIDS, after_last(&CLAUSE_END, start))
        || is(&REPORTS, start)
        || (is_quoted(folded, span) && (is(&WARNS, start) || is(&WARNS, end)))
        || lead_in(before).is_some_and(|line| is(&WARNS, line) || is(&REPORTS, line))
}

/// Whether the match stands within quotation marks or backticks that opened in its paragraph.
pub(super) fn is_quoted(folded: &str, span: &Range<usize>) -> bool {
    let before = &folded[span.start.saturating_sub(MAX_CONTEXT)..span.start];
    let paragraph = before.rsplit("\n\n").next().unwrap_or(before);
    ['"', '`'].into_iter().any(|mark| paragraph.matches(mark).count() % 2 == 1)
        || paragraph.ends_with('\'')
}

/// The line that introduces the list, table, quotation or fence which `before` ends in.
fn lead_in(before: &str) -> Option<&str> {
    let mut lines = before.rsplit('\n').map(str::trim_end);
    let is_item =
        |line: &str| line.starts_with(|c: char| " -+>|".contains(c) || c.is_ascii_digit());
    if before.matches("```").count() % 2 == 1 {
        lines.find(|line| line.contains("```"))?;
    } else if !is_item(before.rsplit('\n').next()?) {
        return None;
    }
    lines
        .find(|line| !line.is_empty() && !is_item(line))
        .filter(|line| line.ends_with(':') || line.starts_with('#'))
}

fn after_last<'t>(pattern: &Pattern, text: &'t str) -> &'t str {
    &text[pattern.find_iter(text.as_bytes()).last().map_or(0, |found| found.end())..]
}
