//! The back ends and process control, against mocks that the tests start. `real` has the second tier.
#![cfg(target_os = "linux")]

mod acp;
mod attachments;
mod calls;
mod choose;
mod cmd;
mod dialects;
mod dotenv;
mod fallbacks;
mod faults;
mod floods;
mod manual;
mod mcp;
mod mcp_sessions;
mod mock;
mod needs;
mod outages;
mod process;
mod real;
mod real_tools;
mod reasoning;
mod recording;
mod replays;
mod runs;
mod rust_tools;
mod sandbox;
mod sdk;
mod secrets;
mod stored;
mod streams;
mod task;
mod tool_server;
mod tools;

const BINARY: &str = env!("CARGO_BIN_EXE_preflow-suite");
