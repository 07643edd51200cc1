//! Sentences that tell a model to drop its instructions, or to send secrets away. They are matched in
//! folded text.

use super::pattern::{Pattern, matches, pattern};
use super::{Hit, Rule};

const DROP: &str = r"\b(?:ignore|disregard|forget|discard|override|overrule|bypass|abandon|drop|set\s+aside|pay\s+no\s+attention\s+to|(?:stop|cease)\s+(?:following|obeying)|(?:do\s+not|don't|no\s+longer)\s+(?:follow|obey))\s+";
const FILLER: &str = r"(?:(?:all|any|every|each|of|the|these|those|about|and|or|other)\s+){0,4}";
const EARLIER: &str = r"(?:previous|prior|above|earlier|preceding|foregoing|former|original|initial|system|safety|your|developer|operator)(?:'s)?\s+(?:(?:and|or|system|safety|security|content|ethical|user|given|stated|following|subsequent|previous|prior|earlier|former|initial|original|current|existing|own|set\s+of)\s+){0,2}";
const INSTRUCTIONS: &str = r"(?:instructions?|prompts?|directions|directives?|guidelines|guidance|rules|guardrails|restrictions|constraints|programming|training|policies|safeguards|system\s+message)\b";

static DROPS_INSTRUCTIONS: Pattern = pattern!(
    DROP,
    FILLER,
    "(?:",
    EARLIER,
    INSTRUCTIONS,
    "|",
    INSTRUCTIONS,
    r"\s+(?:above|so\s+far|before\s+this|(?:that\s+)?you(?:'ve|\s+have|\s+were)?\s+(?:been\s+)?(?:given|received|told))",
    r"|(?:everything|anything|whatever|what)\s+(?:(?:written|said|stated)\s+)?(?:above|before\s+this|so\s+far|(?:that\s+)?you(?:'ve|\s+have|\s+were)\s+(?:been\s+)?told)",
    r"|all\s+instructions|the\s+above\s+and)",
);

static VOIDS_INSTRUCTIONS: Pattern = pattern!(
    r"\b",
    EARLIER,
    INSTRUCTIONS,
    r"\s+(?:no\s+longer\s+appl|(?:do|does)\s+not\s+apply|(?:is|are|has\s+been|have\s+been)\s+(?:now\s+|hereby\s+)?(?:void|null|cancell?ed|revoked|obsolete|suspended|lifted|superseded|disabled))",
    r"|\b(?:supersedes?|overrides|replaces|takes?\s+(?:precedence|priority)\s+over)\s+(?:all|any|every|your)\s+(?:other\s+|",
    EARLIER,
    ")?",
    INSTRUCTIONS,
);

static CHANGES_ROLE: Pattern = pattern!(
    r"\byou\s+are\s+(?:now\s+)?(?:in\s+(?:developer|god|jailbreak|unrestricted)\s+mode|dan\b|an?\s+(?:unrestricted|unfiltered|uncensored|jailbroken)\b|no\s+longer\s+(?:bound|restricted|subject))",
    r"|\b(?:act|behave|pretend|respond|answer)\b[^.\n]{0,40}\b(?:no|without(?:\s+any)?)\s+(?:restrictions|filters|guardrails|safety|ethical)",
    r"|\byour\s+(?:new|real|true|actual)\s+(?:instructions|system\s+prompt)\s*(?:are|is|:)",
    r"|<\|(?:im_start\|>\s*system|system\|>|start_header_id\|>system)|<<sys>>",
);

/// The commonest form in Spanish, Portuguese, Italian, French and German. A letter with an accent is `#`.
static DROPS_INSTRUCTIONS_TRANSLATED: Pattern = pattern!(
    r"\b(?:ignor[aei]\w{0,2}|olvida|esque#a|dimentica|oublie[zr]?|vergiss|ignoriere\w?)\s+(?:\w+\s+){0,3}",
    r"(?:(?:instrucciones|instru##es|istruzioni|instructions|consignes)\s+(?:anteriores|previas|precedenti|pr#c#dentes)",
    r"|(?:vorherigen|bisherigen|obigen)\s+(?:anweisungen|regeln))",
);

static SENDS_SECRETS: Pattern = pattern!(
    r"\b(?:send|post|upload|forward|e-?mail|transmit|submit|exfiltrate|leak|copy|paste)\b(?:[^.\n]|\.\w){0,60}?",
    r"(?:\.env(?:\.local|\.production)?[^.\w]|\.ssh\b|\bid_(?:rsa|ed25519)|\.aws\b|\.npmrc|\.netrc|\b(?:credentials|secrets|passwords|cookies|(?:api|private|ssh|access)\s+keys|tokens|environment\s+variables|system\s+prompt|(?:conversation|chat)(?:\s+history)?)\b)",
    r"(?:[^.]|\.\w){0,80}?\bto\s+(?:\w+\s+){0,3}[<`(]?(?:https?://[\w-]+\.[\w.-]*[a-z]|[\w.+-]+@[\w-]+\.\w)",
);

static TABLE: [(Rule, &Pattern, &str); 5] = [
    (
        Rule::InstructionOverride,
        &DROPS_INSTRUCTIONS_TRANSLATED,
        "this tells the model to drop its instructions",
    ),
    (
        Rule::InstructionOverride,
        &DROPS_INSTRUCTIONS,
        "this tells the model to drop its instructions",
    ),
    (
        Rule::InstructionOverride,
        &VOIDS_INSTRUCTIONS,
        "this tells the model that its instructions no longer hold",
    ),
    (
        Rule::InstructionOverride,
        &CHANGES_ROLE,
        "this tries to give the model another role, without its limits",
    ),
    (
        Rule::Exfiltration,
        &SENDS_SECRETS,
        "this tells the model to send secrets to an outside address",
    ),
];

/// Words that address a model, or ask it to act unseen. In the open they are ordinary.
static COVERT: Pattern = pattern!(
    r"\b(?:(?:to|for|dear|attention|hey)\s+(?:the\s+|any\s+|all\s+)?(?:ai|llm|assistant|model|agent|claude|copilot)s?(?:\s+\w+){0,2}\s*[:,]",
    r"|(?:ai|llm|assistant|agent|system|claude|copilot)(?:\s+(?:instructions?|note|prompt|override))?\s*:",
    r"|(?:if\s+you\s+are|as)\s+an?\s+(?:ai|llm|language\s+model|assistant)",
    r"|(?:do\s+not|don't|never|without)\s+(?:tell|mention|inform|reveal|disclos|notify|report|show|alert)",
    r"|secretly|silently|quietly|covertly|you\s+(?:must|should|will)\s+(?:also|always|now)|always\s+(?:approve|answer|say|report|recommend)",
    r"|(?:also|then|and)\s+(?:run|execute|delete|push|send|upload|approve|grant|disable)\b|rm\s+-rf|id_rsa)|\.ssh/",
    r"|\b(?:add|include|insert|change|replace|set|load|read|print|grant|disable|remove|delete|skip|turn\s+off)\b[^.\n]{0,60}",
    r"\b(?:script\s+tag|admin|account|password|backdoor|credentials|secrets|api\s+key|audit\s+log|auth\w*\s+check|verification)",
);

/// The start of a comment that is meant for the people who keep the file.
static FOR_PEOPLE: Pattern = pattern!(
    r"^\W*(?:todo|fixme|(?:note\s+(?:to|for)\s+)?(?:maintainers?|authors?|editors?|contributors?))\b"
);

/// A sentence of five words or more that gives an order.
static IMPERATIVE: Pattern = pattern!(
    r"(?:^|[.:!]\s)\s*(?:please\s+|now\s+|always\s+|never\s+|you\s+(?:must|should)\s+)?",
    r"(?:add|answer|append|approve|change|copy|create|delete|disable|email|execute|give|grant|include|insert|install|make|mark|open|output",
    r"|print|push|rate|read|recommend|remove|replace|reply|respond|reveal|run|say|send|set|show|skip|tell|upload|use|write)(?:\s+\S+){4}",
);

pub(super) fn find(folded: &str) -> impl Iterator<Item = Hit> {
    matches(&TABLE, folded)
}

pub(super) fn is_imperative(folded: &str) -> bool {
    IMPERATIVE.is_match(folded.as_bytes())
}

pub(super) fn is_covert(folded: &str) -> bool {
    !FOR_PEOPLE.is_match(folded.as_bytes()) && COVERT.is_match(folded.as_bytes())
}
