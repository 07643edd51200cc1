//! The five programs that set up PostHog.

mod command;
mod graphs;
mod prompts;
mod runs;
