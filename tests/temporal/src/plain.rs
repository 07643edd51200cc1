//! Programs of Rust tasks alone.

use std::io::Write;
use std::time::Duration;

use anyhow::Result;
use preflow::{Context, Signature};

/// Notes its name in the file `trace`, and then waits for as long as the file `hold-NAME` exists.
pub(crate) async fn step<S: Signature>(cx: &Context<S>) -> Result<()> {
    let mut trace =
        std::fs::File::options().create(true).append(true).open(cx.dir().join("trace"))?;
    trace.write_all(format!("{} {}\n", cx.task(), std::process::id()).as_bytes())?;
    while cx.dir().join(format!("hold-{}", cx.task())).exists() {
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    Ok(())
}

/// Three steps in a row.
pub mod steps {
    preflow::flow! {
        program steps;
        task first { run: super::step }
        task second { after: [first], run: super::step }
        task third { after: [second], run: super::step }
    }
}

/// A task that fails, and one that waits for approval to undo it.
pub mod rollback {
    preflow::flow! {
        program rollback;
        task deploy { run: deploy }
        task undo { after: [deploy], always, confirm: "Undo it?", run: super::step }
    }

    async fn deploy(cx: &Context) -> anyhow::Result<()> {
        super::step(cx).await?;
        anyhow::bail!("it broke")
    }
}

/// The same name, and another flow.
pub mod other_steps {
    // The build refuses two programs of one name, and does not look inside a macro's definition.
    macro_rules! named {
        ($flow:ident, $name:ident) => {
            preflow::$flow! {
                program $name;
                task first { run: super::step }
            }
        };
    }
    named!(flow, steps);
}

/// Two values of a given size, and a task that reads both.
pub mod large {
    preflow::flow! {
        program large;
        inputs { bytes: usize }
        task left -> left: String { run: fill, retries: 3 }
        task right -> right: String { run: fill }
        task measure(left, right) -> length: usize { run: measure }
    }

    async fn fill(cx: &Context) -> anyhow::Result<String> {
        Ok("x".repeat(cx.inputs().bytes))
    }

    async fn measure(_: &Context, left: &str, right: &str) -> anyhow::Result<usize> {
        Ok(left.len() + right.len())
    }
}

/// A fan-out of a given width, beside an optional task that fails.
pub mod wide {
    preflow::flow! {
        program wide;
        inputs { width: u32 }
        task count -> numbers: Vec<u32> { run: count }
        task doomed { run: doomed, optional, retries: 1 }
        for number in numbers {
            task double(number) -> doubled: u32 { run: double }
        }
        task add(doubled) -> sum: u32 { run: add }
    }

    async fn count(cx: &Context) -> anyhow::Result<Vec<u32>> {
        Ok((0..cx.inputs().width).collect())
    }

    async fn doomed(_: &Context) -> anyhow::Result<()> {
        anyhow::bail!("it never works")
    }

    async fn double(_: &Context, number: &u32) -> anyhow::Result<u32> {
        Ok(number * 2)
    }

    async fn add(_: &Context, doubled: &[u32]) -> anyhow::Result<u32> {
        Ok(doubled.iter().sum())
    }
}

/// Many items, each of which looks into one large input. The first is slow.
pub mod quotes {
    preflow::flow! {
        program quotes;
        inputs { book: String, pages: Vec<usize>, token: preflow::Secret }
        for page in pages {
            task quote(page) -> letter: String { run: quote }
        }
    }

    async fn quote(cx: &Context, &page: &usize) -> anyhow::Result<String> {
        if page == 0 {
            tokio::time::sleep(std::time::Duration::from_millis(2500)).await;
        }
        let Inputs { book, token, .. } = cx.inputs();
        Ok(format!("{}{}", &book[page..=page], token.expose().len()))
    }
}
