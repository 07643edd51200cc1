//! The prompt crate, through its public interface.

mod braces;
mod files;
mod fixture;
mod frontmatter;
mod guard;
mod late;
mod manual;
mod overrides;
mod properties;
mod templates;
mod tools;
mod trial;
