//! A script's children, which leave it in each of the ways that daemons do.

use std::fs;
use std::path::Path;

/// Starts five children that each write their id to `pids` and sleep, and waits until they all have.
pub(crate) const SCRIPT: &str = r#"
: > pids
child='echo $$ >> pids; exec sleep 300'
sh -c "$child" &
setsid sh -c "$child" &
(sh -c "$child" &)
(setsid env -i PATH="$PATH" sh -c "$child" &)
sh -c "trap \"\" TERM; $child" &
until [ "$(wc -l < pids)" -eq 5 ]; do sleep 0.02; done
"#;

pub(crate) fn have_started(dir: &Path) -> bool {
    fs::read_to_string(dir.join("pids")).is_ok_and(|pids| pids.lines().count() == 5)
}

/// How many of the children still run.
pub(crate) fn survivors(dir: &Path) -> usize {
    assert!(have_started(dir));
    let runs = |pid: &&str| {
        fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| !stat.contains(") Z "))
    };
    fs::read_to_string(dir.join("pids")).unwrap().lines().filter(runs).count()
}
