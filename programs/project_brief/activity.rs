//! Reads the git history of the folder.
//!
//! The repository may be a stranger's, and its config can name programs for git to run. So this
//! reads commits and trees only. It never asks about the working files, as `git status` does, since
//! that runs the repository's own filters.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::{SystemTime, UNIX_EPOCH};

use super::{Activity, Commit, Context, Tally};
use crate::git::Git;

const MONTH_SECONDS: u64 = 30 * 24 * 60 * 60;
const LATEST_COMMITS: &str = "--max-count=5";
const RECENT_COMMITS: &str = "--max-count=200";
const MAX_BUSIEST_FILES: usize = 5;

pub(super) async fn read(cx: &Context) -> anyhow::Result<Activity> {
    let git = Git::new(cx.dir(), cx.run_id()).offline();
    let is_top = git.run(&["rev-parse", "--show-prefix"]).await?.is_empty();
    let log = async |options: &[&str]| {
        // With `--ignore-missing`, a repository that has no commit has an empty history.
        let fixed = ["--encoding=UTF-8", "--no-notes", "--ignore-missing", "HEAD", "--"];
        let only_here: &[&str] = if is_top { &[] } else { &["."] };
        git.run(&[&["log"], options, &fixed, only_here].concat()).await
    };

    let history = log(&["--format=%at %as %aN"]).await?;
    let history: Vec<[&str; 3]> = history.lines().filter_map(three_fields).collect();
    let month_ago = SystemTime::now().duration_since(UNIX_EPOCH)?.as_secs() - MONTH_SECONDS;
    let is_recent = |time: &str| time.parse().is_ok_and(|time: u64| time >= month_ago);

    let latest = log(&[LATEST_COMMITS, "--no-merges", "--format=%h %as %s"]).await?;
    let latest = latest.lines().filter_map(three_fields).map(|fields| {
        let [id, date, subject] = fields.map(String::from);
        Commit { id, date, subject }
    });

    let names_only =
        ["--format=", "--name-only", "--no-renames", "--relative", "-z", RECENT_COMMITS];
    // A partial clone may lack the trees, and the rest is still worth having.
    let changed = log(&names_only).await.unwrap_or_default();
    let mut busiest_files = tally(changed.split('\0'));
    busiest_files.retain(|file| file.commits > 1 && cx.dir().join(&file.name).is_file());
    busiest_files.truncate(MAX_BUSIEST_FILES);

    Ok(Activity {
        branch: git.ask(&["symbolic-ref", "--quiet", "--short", "HEAD"]).await?,
        commits: history.len() as u64,
        commits_in_last_30_days: history.iter().filter(|[time, ..]| is_recent(time)).count() as u64,
        shallow: git.run(&["rev-parse", "--is-shallow-repository"]).await? == "true",
        first_date: history.iter().map(|&[_, date, _]| date).min().map(String::from),
        authors: tally(history.iter().map(|&[.., author]| author)),
        busiest_files,
        latest: latest.collect(),
    })
}

fn three_fields(line: &str) -> Option<[&str; 3]> {
    let mut fields = line.splitn(3, ' ');
    Some([fields.next()?, fields.next()?, fields.next()?])
}

/// How often each name occurs, most often first.
fn tally<'a>(names: impl Iterator<Item = &'a str>) -> Vec<Tally> {
    let mut counts: BTreeMap<&str, u64> = BTreeMap::new();
    names.for_each(|name| *counts.entry(name).or_default() += 1);
    let mut tallies: Vec<Tally> = counts
        .into_iter()
        .map(|(name, commits)| Tally { name: name.to_owned(), commits })
        .collect();
    tallies.sort_by_key(|tally| Reverse(tally.commits));
    tallies
}
