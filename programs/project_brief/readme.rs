//! Finds what a project calls itself, and its first words about itself, in its README.

use std::path::Path;

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use crate::{markdown, text_file};

const NAMES: &[&str] = &["README.md", "Readme.md", "readme.md", "README.markdown"];
const MAX_TITLE_CHARS: usize = 40;

/// A shorter paragraph is a row of badges or links, and a longer one is no summary.
const SUMMARY_CHARS: std::ops::Range<usize> = 25..600;

#[derive(Default)]
pub(super) struct Introduction {
    pub(super) title: Option<String>,
    /// In Markdown, with no link or image.
    pub(super) summary: Option<String>,
}

/// The title and first paragraph of the README in `dir`, from before its first section.
pub(super) fn introduction(dir: &Path) -> Introduction {
    let mut found = Introduction::default();
    // A stranger's README may be a link to any file on this machine.
    let mut files = NAMES.iter().map(|name| dir.join(name)).filter(|path| !path.is_symlink());
    let Some(text) = files.find_map(|path| text_file::read_start(&path, 32 << 10).ok()) else {
        return found;
    };

    let options = Options::ENABLE_TABLES | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    let mut events = Parser::new_ext(&text, options);
    let mut is_past_title = false;
    while let Some(event) = events.next() {
        let Event::Start(tag) = event else { continue };
        let block = read_block(&mut events);
        match tag {
            Tag::Heading { level: HeadingLevel::H1, .. } if !is_past_title => {
                is_past_title = true;
                let title = markdown::one_line(&block.plain);
                found.title =
                    (1..=MAX_TITLE_CHARS).contains(&title.chars().count()).then_some(title);
            }
            Tag::Heading { .. } => break,
            Tag::Paragraph if SUMMARY_CHARS.contains(&block.unlinked_chars) => {
                found.summary = Some(without_lead_in(block.markdown.trim()).to_owned());
                break;
            }
            _ => {}
        }
    }
    found
}

/// The words and code spans of a manifest's `description`, which people write in Markdown too.
pub(super) fn description(text: &str) -> String {
    read_block(&mut Parser::new(&markdown::one_line(text))).markdown.trim().to_owned()
}

/// A last sentence that ends in a colon introduces something that is not shown.
fn without_lead_in(paragraph: &str) -> &str {
    let Some(open) = paragraph.strip_suffix(':') else { return paragraph };
    // A full stop before the last backtick may be inside a code span.
    let stop = open.rfind(". ").filter(|&stop| !open[stop..].contains('`'));
    stop.map_or(open, |stop| &open[..=stop])
}

#[derive(Default)]
struct Block {
    plain: String,
    markdown: String,
    unlinked_chars: usize,
}

/// Reads to the end of the block that has just started. Only its words and code spans are kept.
fn read_block<'a>(events: &mut impl Iterator<Item = Event<'a>>) -> Block {
    let mut block = Block::default();
    let mut open: Vec<TagEnd> = Vec::new();
    // Text is escaped in whole runs, since what is live depends on its neighbours.
    let mut run = String::new();
    for event in events {
        match event {
            Event::Start(tag) => open.push(tag.to_end()),
            Event::End(_) if open.pop().is_none() => break,
            _ if open.contains(&TagEnd::Image) => {}
            Event::Text(text) => {
                if !open.contains(&TagEnd::Link) {
                    block.unlinked_chars += text.trim().chars().count();
                }
                block.plain += &text;
                run += &text;
            }
            Event::Code(code) => {
                block.plain += &code;
                block.markdown += &escape_run(&std::mem::take(&mut run));
                block.markdown += &markdown::code(&code);
            }
            Event::SoftBreak | Event::HardBreak => {
                block.plain.push(' ');
                run.push(' ');
            }
            _ => {}
        }
    }
    block.markdown += &escape_run(&run);
    block
}

/// Escapes `run`, and keeps the spaces that part it from the code spans around it.
fn escape_run(run: &str) -> String {
    let space = |is_there| if is_there { " " } else { "" };
    let text = markdown::text(run);
    format!(
        "{}{text}{}",
        space(run.starts_with(' ')),
        space(run.ends_with(' ') && !text.is_empty())
    )
}
