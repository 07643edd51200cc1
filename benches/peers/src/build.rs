//! What preflow adds to a user's builds.

use anyhow::Result;

use crate::measure::{self, medians, process_peak, process_time};
use crate::report::{self, Target};
use crate::user_crate::UserCrate;
use crate::{Bench, scaling};

pub fn measure(bench: &Bench) -> Result<()> {
    let user = UserCrate::minimal(bench)?;
    let took = report::time(process_time(&mut user.cargo("build")));
    let measure = "a cold `cargo build` with `default-features = false`";
    report::row(measure, &took, user.dependencies()? as f64, " crates", Target::AtMost(69.0));
    after_edits(&user)?;
    large_flows(&user)
}

fn after_edits(user: &UserCrate) -> Result<()> {
    user.write_program(50)?;
    let check_after = |file, text| {
        user.append(file, text).expect("the file is writable");
        process_time(&mut user.cargo("check"))
    };
    report::ratio(
        "`cargo check` of 50 prompts: after an edit to one / after touching a Rust file",
        medians(
            11,
            [&|| check_after("src/agent/c5.md", "More.\n"), &|| check_after("src/main.rs", "\n")],
        ),
        report::time,
        Target::AtMost(1.5),
    );
    Ok(())
}

/// Only the dependencies are built, so the time includes compiling and running build.rs.
fn large_flows(user: &UserCrate) -> Result<()> {
    let afresh = |tasks| -> Result<_> {
        user.write_program(tasks)?;
        measure::output(&mut user.cargo("clean --package user"))?;
        Ok(user.cargo("check"))
    };
    let time = |tasks| process_time(&mut afresh(tasks).expect("the crate is writable"));
    let times = medians(3, [&|| time(1_000), &|| time(100)]);
    let measure = "a first `cargo check` of 1,000 tasks, each with a prompt";
    report::row(measure, "", times[0], " s", Target::AtMost(5.0));
    let peaks = [process_peak(&afresh(1_000)?)?, process_peak(&afresh(100)?)?];
    scaling::rows("the same for 1,000 / 100 tasks and prompts", times, peaks);
    Ok(())
}
