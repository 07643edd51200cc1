#![deny(warnings)]

/// The Rust around a half-typed flow gets no error of its own.
pub mod half_typed {
    preflow::flow! {
        program half_typed { returns: count }

        inputs { files: Vec<String> }

        task count -> count: u32 { run: count::<u8> }
        task large(count) -> large: bool { when: count > , run: generic }
        task unended(count) -> total: { ask: "How many?" }
        for file in files {
            task size(file) -> size: u64 { ask: "How large?" }
        }
    }

    async fn count<T>(_: &Context) -> std::io::Result<u32> {
        Ok(1)
    }

    async fn generic(_: &Context, _: &impl Sized) -> std::io::Result<bool> {
        Ok(true)
    }

    pub async fn all() -> Result<Values, preflow::Error> {
        let values = PROGRAM.run(Inputs::new(Vec::new())).await?;
        let Values { count, large, total, size } = values.clone();
        println!("{values:?} {} {} {}", count + total, large.unwrap_or(false), size[0]);
        Ok(values)
    }
}

/// Any word may name a task, and be named again.
pub mod keywords {
    preflow::flow! {
        program keywords;

        task type { ask: "Type?" }
        task gen { ask: "Generate?" }
        task self { ask: "You?" }
        task r#loop { ask: "Again?" }
        task last { after: [type, gen, self, r#loop], ask: "Done?" }
    }
}

fn main() {}
