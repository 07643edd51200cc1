//! Lines cells up in columns.

use console::{Alignment, measure_text_width, pad_str, style};

/// The rows under dim headings. Cells may be coloured, and must hold no other control characters.
pub(crate) fn table<const N: usize>(headings: [&str; N], rows: Vec<[String; N]>) -> String {
    let headings = headings.map(|heading| style(heading).dim().to_string());
    columns(std::iter::once(headings).chain(rows).collect())
}

pub(crate) fn columns<const N: usize>(rows: Vec<[String; N]>) -> String {
    let widest = |at: usize| rows.iter().map(|row| measure_text_width(&row[at])).max();
    let widths: [usize; N] = std::array::from_fn(|at| widest(at).unwrap_or(0));
    let line = |row: &[String; N]| {
        let cells =
            row.iter().zip(widths).map(|(cell, width)| pad_str(cell, width, Alignment::Left, None));
        format!("{}\n", cells.collect::<Vec<_>>().join("  ").trim_end())
    };
    rows.iter().map(line).collect()
}

/// Each name in bold, beside its description.
pub(crate) fn definitions(indent: &str, rows: &[(&str, String)]) -> String {
    let cells =
        |(name, about): &(&str, String)| [format!("{indent}{}", style(name).bold()), about.clone()];
    columns(rows.iter().map(cells).collect())
}
