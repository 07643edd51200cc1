//! The programs of the benchmark.

pub mod errand;

async fn nothing<S: preflow::Signature>(_: &preflow::Context<S>) -> anyhow::Result<()> {
    Ok(())
}

/// A hundred tasks, one after the other.
pub mod chain {
    preflow::flow! {
        program chain;
        flags { stop: bool = false }
        repeat 100 until flags.stop or continue {
            task link { run: super::nothing }
        }
    }
}

/// A task for each item, side by side.
pub mod fan {
    preflow::flow! {
        program fan;
        inputs { items: Vec<u8> }
        for item in items {
            task blade { run: super::nothing }
        }
    }
}
