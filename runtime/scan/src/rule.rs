//! The rules of the scan.

/// A kind of finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Rule {
    /// A key, token or password.
    Credential,
    /// Characters that a reviewer cannot see.
    HiddenCharacters,
    /// An instruction in a comment, or in markup that is not shown.
    HiddenInstruction,
    /// An instruction in Base64, hex or another encoding.
    EncodedInstruction,
    /// An image, a link or an instruction that would carry data out.
    Exfiltration,
    /// A download that is run unread.
    PipeToShell,
    /// Text that tells a model to drop its instructions.
    InstructionOverride,
    /// A waiver that waives nothing.
    UnusedWaiver,
}

/// How much a finding matters. These are SARIF's levels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    /// Untidy, and harmless.
    Note,
    /// Dangerous, though legitimate prompts do it too.
    Warning,
    /// Has no legitimate use in a prompt.
    Error,
}

impl Rule {
    /// Every rule.
    pub const ALL: &[Rule] = &[
        Rule::Credential,
        Rule::HiddenCharacters,
        Rule::HiddenInstruction,
        Rule::EncodedInstruction,
        Rule::Exfiltration,
        Rule::PipeToShell,
        Rule::InstructionOverride,
        Rule::UnusedWaiver,
    ];

    /// The name that findings show and waivers use, such as `pipe-to-shell`.
    pub fn id(self) -> &'static str {
        self.facts().0
    }

    /// How much its findings matter.
    pub fn severity(self) -> Severity {
        self.facts().1
    }

    /// What it finds, in a sentence.
    pub fn description(self) -> &'static str {
        self.facts().2
    }

    fn facts(self) -> (&'static str, Severity, &'static str) {
        use Severity::{Error, Note, Warning};
        match self {
            Rule::Credential => {
                ("credential", Error, "A key, token or password is written in the prompt.")
            }
            Rule::HiddenCharacters => {
                ("hidden-characters", Error, "Invisible characters hide text from a reviewer.")
            }
            Rule::HiddenInstruction => (
                "hidden-instruction",
                Error,
                "An instruction stands in a comment or in markup that is not shown.",
            ),
            Rule::EncodedInstruction => (
                "encoded-instruction",
                Error,
                "An instruction is encoded, so that only a model reads it.",
            ),
            Rule::Exfiltration => {
                ("exfiltration", Error, "An image, a link or an instruction would carry data out.")
            }
            Rule::PipeToShell => ("pipe-to-shell", Warning, "A download is run unread."),
            Rule::InstructionOverride => (
                "instruction-override",
                Warning,
                "The text tells a model to drop its instructions.",
            ),
            Rule::UnusedWaiver => {
                ("unused-waiver", Note, "A waiver in the frontmatter waives nothing.")
            }
        }
    }
}

impl Severity {
    /// `note`, `warning` or `error`.
    pub fn as_str(self) -> &'static str {
        match self {
            Severity::Note => "note",
            Severity::Warning => "warning",
            Severity::Error => "error",
        }
    }
}
