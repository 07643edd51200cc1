//! Tells a prompt's code from its prose.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag};

/// Where the code spans and code blocks of a text are, in order.
pub struct CodeRanges(Vec<Range<usize>>);

impl CodeRanges {
    /// Reads `text` from the offset `body`, where its frontmatter ends.
    pub fn find(text: &str, body: usize) -> Self {
        // Prompts wrap their sections in tags such as `<example>`. To CommonMark that starts a block of
        // HTML, in which a fence is no fence.
        let markdown = text[body..].replace('<', "x");
        let ranges = Parser::new(&markdown)
            .into_offset_iter()
            .filter(|(event, _)| matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_))))
            .map(|(_, range)| body + range.start..body + range.end);
        CodeRanges(ranges.collect())
    }

    /// Whether this offset is in code.
    pub fn contains(&self, offset: usize) -> bool {
        self.0
            .get(self.0.partition_point(|range| range.end <= offset))
            .is_some_and(|range| range.start <= offset)
    }
}
