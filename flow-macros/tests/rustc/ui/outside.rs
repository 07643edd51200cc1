// rustc checks what a flow says of the types from outside it.

use preflow::__private::{schemars, serde};

#[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[serde(crate = "serde")]
#[schemars(crate = "schemars")]
struct Ticket {
    subject: String,
    urgent: bool,
}

#[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[serde(crate = "serde")]
#[schemars(crate = "schemars")]
enum Plan {
    Free,
    Enterprise,
}

impl Plan {
    #[allow(non_upper_case_globals)]
    const Basic: Self = Self::Free;
}

mod untrue {
    use super::{Plan, Ticket};

    preflow::flow! {
        program untrue;
        extern struct Ticket { subject: bool, urgnet: bool, .. }
        extern enum Plan { Basic, .. }
    }
}

mod incomplete {
    use super::{Plan, Ticket};

    preflow::flow! {
        program incomplete;
        extern struct Ticket { subject: String }
        extern enum Plan { Free }
    }
}

mod misspelt {
    preflow::flow! {
        program misspelt;
        struct Changes { breaking: bool }
        task collect -> changes: Chnages { run: collect }
    }

    async fn collect(_: &Context) -> std::io::Result<Changes> {
        Ok(Changes { breaking: false })
    }
}

fn main() {}
