//! Testing a program with no model. `preflow::testing` introduces it.

mod choices;
mod intervals;
mod script;
mod variants;

pub use self::script::{Line, Script};
pub use self::variants::{Coverage, Variant, check_variants};
