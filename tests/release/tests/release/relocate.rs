//! Moves a stored run to another folder and gives it another id, in a copy of a store of format 1 or 2.
//!
//! The id changes because a resume ends every process on the machine that is marked with it, which
//! would include those of another test of the same run.
//!
//! This knows their tables, which are the same, by itself and must not follow the runtime. Entries that hold neither the
//! folder nor the id stay byte for byte.

use std::path::Path;

use rusqlite::Connection;

use crate::fixtures::OLD_ROOT;

/// Moves the run from [`OLD_ROOT`] to `root`, and gives its new id.
pub(crate) fn relocate(store: &Path, id: &str, root: &str) -> rusqlite::Result<String> {
    assert!(!root.contains(['"', '\\']), "{root} would need escapes in JSON");
    let new_id = blake3::hash(root.as_bytes()).to_hex()[..id.len()].to_owned();
    let moved = |text: &str| text.replace(OLD_ROOT, root).replace(id, &new_id);

    let mut db = Connection::open(store)?;
    let db = db.transaction()?;
    let run: i64 = db.query_row(
        "UPDATE runs SET id = ?, dir = replace(dir, ?, ?) WHERE id = ? RETURNING number",
        (&new_id, OLD_ROOT, root, id),
        |row| row.get(0),
    )?;
    let mut chunks: Vec<String> = db
        .prepare("SELECT text FROM chunks WHERE run = ? ORDER BY number")?
        .query_map([run], |row| row.get(0))?
        .collect::<Result<_, _>>()?;
    let entries: Vec<(i64, i64, Option<String>, Option<String>)> = db
        .prepare("SELECT number, time, json, parts FROM entries WHERE run = ?")?
        .query_map([run], |row| row.try_into())?
        .collect::<Result<_, _>>()?;

    for (number, time, json, mut parts) in entries {
        let json = json.as_deref().map(moved);
        // A path may span chunks, so a large entry that changes becomes one new chunk.
        if let Some(whole) = parts.as_deref().map(|parts| join(parts, &chunks))
            && let text = moved(&whole)
            && text != whole
        {
            let hash = blake3::hash(text.as_bytes());
            let chunk = (run, chunks.len() as i64, &hash.as_bytes()[..16], &text);
            db.execute("INSERT INTO chunks VALUES (?, ?, ?, ?)", chunk)?;
            parts = Some(format!("[[{},1,1]]", chunks.len()));
            chunks.push(text);
        }
        db.execute(
            "UPDATE entries SET json = ?, parts = ?, sum = ? WHERE run = ? AND number = ?",
            (&json, &parts, checksum(number, time, [&json, &parts]), run, number),
        )?;
    }
    db.commit()?;
    Ok(new_id)
}

/// `parts` lists ranges of chunks: the first, how many, and how often the range is repeated.
fn join(parts: &str, chunks: &[String]) -> String {
    let ranges: Vec<(usize, usize, usize)> = serde_json::from_str(parts).unwrap();
    let text = |(first, count, times): (usize, usize, usize)| {
        chunks[first..first + count].concat().repeat(times)
    };
    ranges.into_iter().map(text).collect()
}

fn checksum(number: i64, time: i64, texts: [&Option<String>; 2]) -> i64 {
    let mut hasher = blake3::Hasher::new();
    hasher.update(&number.to_le_bytes()).update(&time.to_le_bytes());
    for text in texts.into_iter().flatten() {
        hasher.update(text.as_bytes());
    }
    i64::from_le_bytes(*hasher.finalize().as_bytes().first_chunk().unwrap())
}
