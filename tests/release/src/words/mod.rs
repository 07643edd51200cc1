//! Programs whose names are words that the language may gain. In 0.1.0 none of them is special, so
//! each must go on meaning the user's own thing, wherever it stands.

pub mod blocks;
pub mod given;
pub mod headers;
pub mod tasks;
pub mod types;
pub mod variables;
