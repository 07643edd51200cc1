//! The mock agent on Windows, which has no `sh` for its script. Its argument is the agent's folder.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, thread};

fn main() -> io::Result<()> {
    let Some(folder) = env::args_os().nth(1).map(PathBuf::from) else { return linger() };
    let task = env::var("PREFLOW_TASK").map_err(io::Error::other)?;
    let file = |extension| folder.join(format!("{}.{extension}", task.replace('/', "%")));

    let mut calls = File::options().create(true).append(true).open(folder.join("calls"))?;
    // Under Wine, two appends at once may overwrite each other.
    let turn = File::create(folder.join("calls.lock"))?;
    turn.lock()?;
    calls.write_all(format!("{task}\n").as_bytes())?;
    drop(turn);
    io::copy(&mut io::stdin(), &mut File::create(file("request"))?)?;
    if file("child").exists() {
        Command::new(env::current_exe()?).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        wait_for("lingers");
    }
    if file("hold").exists() {
        File::create("held")?;
        wait_for("go");
    }
    let done = |_| r#"{"status": "done", "summary": "Did it."}"#.into();
    io::stdout().write_all(&fs::read(file("reply")).unwrap_or_else(done))
}

/// As the agent's child, it keeps a file locked for as long as it lives.
fn linger() -> io::Result<()> {
    let lock = File::create("child.lock")?;
    lock.lock()?;
    File::create("lingers")?;
    thread::sleep(Duration::from_secs(300));
    Ok(())
}

fn wait_for(file: &str) {
    while !Path::new(file).exists() {
        thread::sleep(Duration::from_millis(20));
    }
}
