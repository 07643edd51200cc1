//! The prompt crate, through its public interface.

mod braces;
mod files;
mod fixture;
mod frontmatter;
mod overrides;
mod properties;
mod templates;
mod tools;
mod trial;
