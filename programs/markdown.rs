//! Puts other people's text into Markdown so that it stays text, and reads well in a terminal too.

use unicode_width::UnicodeWidthStr;

/// `text` on one line, with nothing in it that Markdown would act on.
pub(crate) fn text(text: &str) -> String {
    let line = one_line(text);
    let chars: Vec<char> = line.chars().collect();
    let digits = chars.iter().take_while(|c| c.is_ascii_digit()).count();
    let mut escaped = String::with_capacity(line.len());
    for (at, &c) in chars.iter().enumerate() {
        let before = at.checked_sub(1).map(|before| chars[before]);
        let after = chars.get(at + 1).copied();
        let is_live = match c {
            '\\' | '`' | '*' | '[' | '<' | '|' | '~' => true,
            '_' => ![before, after].iter().all(|side| side.is_some_and(char::is_alphanumeric)),
            '&' => after.is_some_and(|c| c.is_alphanumeric() || c == '#'),
            '#' | '>' | '-' | '+' | '=' => at == 0,
            '.' | ')' => at > 0 && at == digits && after.is_none_or(|c| c == ' '),
            _ => false,
        };
        if is_live {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

/// `text` as a code span, whatever backticks it holds.
pub(crate) fn code(text: &str) -> String {
    let text = visible(text);
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);
    let space = if longest_run > 0 { " " } else { "" };
    format!("{fence}{space}{text}{space}{fence}")
}

/// `text` with each run of white space made one space.
pub(crate) fn one_line(text: &str) -> String {
    visible(&text.split_whitespace().collect::<Vec<_>>().join(" "))
}

/// `text` with the characters that move a cursor or reorder a line spelled out.
pub(crate) fn visible(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

/// A column of a [`table`]: its heading, and the side that its cells keep to.
pub(crate) enum Column {
    Left(&'static str),
    Right(&'static str),
}

/// A table whose columns line up as plain text, or nothing if there are no rows. The cells are
/// Markdown already.
pub(crate) fn table<const N: usize>(
    columns: [Column; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    let headings =
        columns.each_ref().map(|(Column::Left(text) | Column::Right(text))| text.to_string());
    // Inside a table, even a code span must escape a bar.
    let rows =
        rows.into_iter().map(|row| row.map(|cell| cell.replace("\\|", "|").replace('|', "\\|")));
    let mut rows: Vec<[String; N]> = std::iter::once(headings).chain(rows).collect();
    if rows.len() == 1 {
        return String::new();
    }

    let widths: [usize; N] =
        std::array::from_fn(|at| rows.iter().map(|row| row[at].width()).fold(3, usize::max));
    let rule = std::array::from_fn(|at| match columns[at] {
        Column::Left(_) => "-".repeat(widths[at]),
        Column::Right(_) => "-".repeat(widths[at] - 1) + ":",
    });
    rows.insert(1, rule);

    let line = |row: &[String; N]| {
        let cells: [String; N] = std::array::from_fn(|at| {
            let padding = " ".repeat(widths[at] - row[at].width());
            match columns[at] {
                Column::Left(_) => format!("{}{padding}", row[at]),
                Column::Right(_) => format!("{padding}{}", row[at]),
            }
        });
        format!("| {} |", cells.join(" | "))
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use pulldown_cmark::{Event, Options, Parser};

    const AWKWARD: &[&str] = &[
        "a_b __init__ *x* ~~y~~",
        "<img src=x> ![a](b) [c]: d &amp; \\",
        "`a` ``b``",
        "# one",
        "- two",
        "3. three",
        "> a | b",
    ];

    /// The text that a reader of `markdown` sees, if it is one plain paragraph.
    fn shown(markdown: &str) -> Option<String> {
        let events: Vec<Event<'_>> =
            Parser::new_ext(markdown, Options::ENABLE_STRIKETHROUGH).collect();
        let plain = |event: &Event<'_>| match event {
            Event::Text(text) | Event::Code(text) => Some(text.to_string()),
            _ => None,
        };
        events[1..events.len() - 1].iter().map(plain).collect()
    }

    #[test]
    fn text_and_code_are_shown_as_they_were_given() {
        for &given in AWKWARD {
            assert_eq!(shown(&super::text(given)).as_deref(), Some(given));
            assert_eq!(shown(&super::code(given)).as_deref(), Some(given));
        }
    }

    #[test]
    fn line_ends_and_escape_sequences_are_disarmed() {
        assert_eq!(super::text("a\n\n# b"), "a # b");
        assert_eq!(super::code("a\n\u{1b}[2J"), "`a\\n\\u{1b}[2J`");
    }
}
