//! Counts files and lines, by language and by folder.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fs;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use encoding_rs::Encoding;

use super::languages::{self, Language};
use super::{Context, Count, Size, files};
use crate::text_file;

/// A folder with more than this share of the code is shown as its parts.
const DOMINANT_PERCENT: u64 = 50;
const MAX_FOLDER_DEPTH: usize = 6;

pub(super) fn measure(cx: &Context) -> anyhow::Result<Size> {
    let (mut file_count, mut bytes, mut unreadable) = (0, 0, 0);
    let [mut languages, mut formats, mut folders] = <[Counts; 3]>::default();
    let unlisted = files::walk(cx, |file| {
        file_count += 1;
        bytes += fs::metadata(file.location).map_or(0, |metadata| metadata.len());
        let Some(language) = languages::of(file) else { return };
        match (language, count_lines(file.location)) {
            (Language::Code(name), Ok(Some(lines))) => {
                languages.add(name, 1, lines);
                folders.add(file.path.strip_suffix(file.name).unwrap_or_default(), 1, lines);
            }
            (Language::Format(name), Ok(Some(lines @ 1..))) => formats.add(name, 1, lines),
            (_, Ok(_)) => {}
            (_, Err(_)) => unreadable += 1,
        }
    })?;
    Ok(Size {
        files: file_count,
        bytes,
        languages: languages.largest_first(),
        formats: formats.largest_first(),
        folders: main_folders(&folders.largest_first()),
        unreadable: unreadable + unlisted,
    })
}

/// Files and lines, by name.
#[derive(Default)]
struct Counts(BTreeMap<String, (u64, u64)>);

impl Counts {
    fn add(&mut self, name: &str, files: u64, lines: u64) {
        let count = self.0.entry(name.to_owned()).or_default();
        *count = (count.0 + files, count.1 + lines);
    }

    fn largest_first(self) -> Vec<Count> {
        let mut counts: Vec<Count> =
            self.0.into_iter().map(|(name, (files, lines))| Count { name, files, lines }).collect();
        counts.sort_by_key(|count| Reverse(count.lines));
        counts
    }
}

/// Sums `folders` up to the top level. "It is nearly all in `src/`" tells nothing, so a folder that
/// dominates is opened up, and its own files are listed as `src/*`.
fn main_folders(folders: &[Count]) -> Vec<Count> {
    let total: u64 = folders.iter().map(|folder| folder.lines).sum();
    let mut opened = String::new();
    loop {
        let mut groups = Counts::default();
        for folder in folders {
            groups.add(&group_of(&folder.name, &opened), folder.files, folder.lines);
        }
        let groups = groups.largest_first();
        let dominant = groups.first().filter(|first| {
            first.lines * 100 > total * DOMINANT_PERCENT
                && first.name.ends_with('/')
                && first.name.matches('/').count() < MAX_FOLDER_DEPTH
        });
        match dominant {
            Some(folder) if folder.name.len() > opened.len() => opened.clone_from(&folder.name),
            _ => return groups,
        }
    }
}

/// The shortest start of `folder` that is not on the way to `opened`.
fn group_of(folder: &str, opened: &str) -> String {
    let mut starts = folder.match_indices('/').map(|(slash, _)| &folder[..=slash]);
    starts
        .find(|start| !opened.starts_with(start))
        .map_or_else(|| format!("{folder}*"), String::from)
}

/// The lines that are not blank, or `None` for a binary file. It reads in constant memory.
fn count_lines(path: &Path) -> io::Result<Option<u64>> {
    let mut reader = BufReader::with_capacity(64 << 10, fs::File::open(path)?);
    let start = reader.fill_buf()?;
    if !text_file::is_utf16(start) && start.contains(&0) {
        return Ok(None);
    }
    let mark = Encoding::for_bom(start).map_or(0, |(_, length)| length);
    reader.consume(mark);

    let mut lines = 0;
    loop {
        // Pass over blank space, then over the rest of the line that it led to.
        let buffer = reader.fill_buf()?;
        let blank =
            buffer.iter().take_while(|byte| byte.is_ascii_whitespace() || **byte == 0).count();
        let (is_end, found_text) = (buffer.is_empty(), blank < buffer.len());
        reader.consume(blank);
        if is_end {
            return Ok(Some(lines));
        } else if found_text {
            lines += 1;
            reader.skip_until(b'\n')?;
        }
    }
}
