//! The programs that the benchmark runs.

pub mod shape;

use std::convert::Infallible;

use preflow::{Context, Signature};

include!(concat!(env!("OUT_DIR"), "/flows.rs"));

async fn nothing<S: Signature>(_: &Context<S>) -> Result<(), Infallible> {
    Ok(())
}

/// A `for` whose items all read one value of 1 MB.
pub mod items {
    use super::Infallible;

    preflow::flow! {
        program items;
        inputs { numbers: Vec<u32> }
        task load -> large: String { run: load }
        for number in numbers {
            task add(number, large) -> sum: usize { run: add }
        }
    }

    async fn load(_: &Context) -> Result<String, Infallible> {
        Ok("x".repeat(1 << 20))
    }

    async fn add(_: &Context, number: &u32, large: &str) -> Result<usize, Infallible> {
        Ok(*number as usize + large.len())
    }
}
