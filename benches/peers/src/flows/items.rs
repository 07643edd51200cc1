//! A `for` whose items all read one value of 100 KB.

use std::convert::Infallible;

preflow::flow! {
    program items;

    inputs { numbers: Vec<u32> }

    task load -> large: String { run: load }
    for number in numbers {
        task add(number, large) -> sum: usize { run: add }
    }
}

async fn load(_: &Context) -> Result<String, Infallible> {
    Ok("x".repeat(100_000))
}

async fn add(_: &Context, number: &u32, large: &str) -> Result<usize, Infallible> {
    Ok(*number as usize + large.len())
}
