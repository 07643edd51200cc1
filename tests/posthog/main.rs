//! The five programs that set up PostHog.

mod prompts;
mod runs;
