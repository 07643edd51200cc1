//! A disk that is really full: a small one in memory, in a mount namespace of the test's own.

use preflow_test_support::{Ran, Sandbox};

use crate::BINARY;

/// Runs a script with `PREFLOW_HOME` on a disk of so many MiB. It has the commands `preflow`, `fill` and `free`.
fn on_a_disk(mebibytes: u32, script: &str) -> String {
    let script = format!(
        r#"mkdir "$PREFLOW_HOME"; mount -t tmpfs -o size={mebibytes}m disk "$PREFLOW_HOME"
        preflow() {{ '{BINARY}' "$@"; }}
        fill() {{ ! cat /dev/zero >> "$PREFLOW_HOME/other" 2> /dev/null; }}
        free() {{ stat -f -c '%a * %S / 1024' "$PREFLOW_HOME" | {{ read -r sum; echo $(($sum)); }}; }}
        {script}"#
    );
    let sandbox = Sandbox::new(BINARY);
    Ran::of(sandbox.command_of("unshare").args(["-rm", "sh", "-ec", &script])).exits(0).stdout
}

#[test]
#[ignore = "needs a mount namespace; .ci/tier2/full-disk runs it"]
fn a_prune_frees_a_disk_that_something_else_has_filled() {
    let printed = on_a_disk(
        24,
        "for n in $(seq 10 29); do preflow run ledger --input entries=$n --input padding=1000 > /dev/null; done
        fill; free
        preflow runs --json | grep -c '\"done\"'
        preflow show last --json > /dev/null
        fill; preflow runs --prune > /dev/null
        preflow runs --json; free
        preflow run ledger > /dev/null",
    );
    let [before, runs, left, after] = Vec::from_iter(printed.lines())[..] else {
        panic!("{printed}")
    };
    assert_eq!([before, runs, left], ["0", "20", "[]"]);
    assert!(after.parse::<u32>().unwrap() > 4_000, "{after} KiB are free");
}

#[test]
#[ignore = "needs a mount namespace; .ci/tier2/full-disk runs it"]
fn a_prune_frees_a_disk_that_runs_have_filled() {
    for (mebibytes, padding) in [(8, 1_000), (16, 4_000), (32, 20_000), (90, 100_000)] {
        let script = format!(
            "n=0; while preflow run ledger --input entries=$((12 + n % 9)) --input padding={padding} > /dev/null 2>&1; do n=$((n + 1)); done
            fill; preflow show last --json > /dev/null
            fill; preflow runs --prune > /dev/null
            preflow run ledger > /dev/null; echo $n"
        );
        assert_ne!(on_a_disk(mebibytes, &script).trim(), "0");
    }
}
