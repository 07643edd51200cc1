//! The back ends and process control, against stand-ins that the tests start. `real` has the second tier.
#![cfg(target_os = "linux")]

mod acp;
mod choose;
mod cmd;
mod dialects;
mod faults;
mod mcp;
mod process;
mod real;
mod recording;
mod runs;
mod stand_in;
mod task;
mod tools;
