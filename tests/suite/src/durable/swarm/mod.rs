//! A `for` of any length, whose items all read one value of any size.

use anyhow::Result;

preflow::flow! {
    /// Hums many notes from one score.
    program swarm;

    inputs { items: u32, lines: u64 = 0 }

    task count -> numbers: Vec<u32> { run: count }
    task compose -> score: String { run: compose }
    for number in numbers {
        task hum(number, score) -> note: String;
    }
}

async fn count(cx: &Context) -> Result<Vec<u32>> {
    Ok((0..cx.inputs().items).collect())
}

/// Ten bytes a line, and no two lines alike.
async fn compose(cx: &Context) -> Result<String> {
    Ok((0..cx.inputs().lines).map(|at| format!("{:09}\n", at * 7_919)).collect())
}
