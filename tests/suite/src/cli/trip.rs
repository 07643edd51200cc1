//! An `ask` whose type has every shape that a form knows.

use std::collections::BTreeMap;

preflow::flow! {
    /// Asks for the plan of a trip.
    program trip;

    enum Pace {
        Slow,
        /// Up at six.
        Brisk,
        Mixed,
    }
    enum Travel { Walk, Train { seat: Option<String>, class: u32 } }
    struct Stop { town: String, detours: Vec<Stop> }
    struct Contact { phone: String }
    struct Plan {
        /// What to call it.
        #[schemars(length(max = 10))]
        title: String,
        pace: Option<Pace>,
        insured: bool,
        travel: Travel,
        contact: Option<Contact>,
        budget: BTreeMap<String, f64>,
        stops: Vec<Stop>,
    }

    task plan -> plan: Plan { ask: "Where to?" }
}
