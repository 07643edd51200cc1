//! `work-item`, through the real command, on real git repositories, with shell scripts for agents.
#![cfg(unix)]

mod bad_input;
mod fixture;
mod github;
mod implementing;
mod kinds;
mod overrides;
mod policy;
mod publishing;
mod revising;
mod submodules;
