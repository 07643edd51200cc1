//! Flows whose cost could grow with the product of two sizes, for the tests and the benchmark of that.

/// Three `for`s in each other, whose task looks into a large value of an outside type.
pub mod grid {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use anyhow::Result;
    use schemars::JsonSchema;
    use serde::{Deserialize, Deserializer, Serialize};

    /// How often a [`Big`] has been read from JSON.
    pub static READS: AtomicUsize = AtomicUsize::new(0);

    /// A value of any size.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    pub struct Big {
        /// Whether the task runs.
        #[serde(deserialize_with = "counted")]
        pub on: bool,
        /// The items of the innermost `for`.
        pub cells: Vec<u32>,
        /// Makes it large.
        pub filler: Vec<u32>,
    }

    fn counted<'de, D: Deserializer<'de>>(from: D) -> Result<bool, D::Error> {
        READS.fetch_add(1, Ordering::Relaxed);
        bool::deserialize(from)
    }

    preflow::flow! {
        /// Visits each cell of each row that is on.
        program grid;

        inputs { pages: Vec<u32>, rows: Vec<bool>, big: Big }
        extern struct Big { on: bool, cells: Vec<u32>, .. }

        for page in pages {
            for row in rows {
                for cell in big.cells when row {
                    task visit(page, cell) { when: big.on, run: visit }
                }
            }
        }
    }

    async fn visit(_: &Context, _: &u32, _: &u32) -> Result<()> {
        Ok(())
    }

    /// A grid of this size, whose large value has a number for each of a page's rows and cells.
    pub fn inputs(pages: u32, rows: usize, cells: u32) -> Inputs {
        let filler = (0..(cells * rows as u32).min(100_000)).collect();
        let big = Big { on: true, cells: (0..cells).collect(), filler };
        Inputs { pages: (0..pages).collect(), rows: vec![true; rows], big }
    }
}

/// Many `always` tasks after many failures.
pub mod aftermath {
    use anyhow::{Result, bail};

    preflow::flow! {
        /// Fails to reach each host, and then tidies each up.
        program aftermath;

        inputs { racks: Vec<u32>, hosts: Vec<u32> }
        flags { drain: bool = false }

        for rack in racks {
            for host in hosts {
                task ping { optional, run: fail }
            }
        }
        for shelf in racks {
            for slot in hosts {
                task drain { when: flags.drain, optional, run: fail }
                task tidy -> told: Told { after: [ping, drain], always, run: tidy }
            }
        }

        /// How many failures a task saw, and where in memory.
        struct Told { count: usize, address: usize }
    }

    async fn fail(_: &Context) -> Result<()> {
        bail!("no route")
    }

    async fn tidy(cx: &Context) -> Result<Told> {
        Ok(Told { count: cx.failures().len(), address: cx.failures().as_ptr().addr() })
    }

    /// So many racks of so many hosts.
    pub fn inputs(racks: u32, hosts: u32) -> Inputs {
        Inputs { racks: (0..racks).collect(), hosts: (0..hosts).collect() }
    }
}
