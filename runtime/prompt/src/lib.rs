//! Prompt files: frontmatter and typed templates.
//!
//! [`PromptSet::check`] takes a program's [`Interface`] and its [`File`]s, and gives either templates that
//! cannot fail on a missing name, or [`Diagnostic`]s. The build and the runtime both call it, so an
//! override is checked exactly as a built-in prompt is. Nothing here does I/O.
//!
//! This crate is a part of `preflow`. Only the types that `preflow::agent` re-exports are a stable API.

mod attachment;
mod code;
mod diagnostic;
#[doc(hidden)]
pub mod editor;
mod encoding;
mod file;
mod fix;
mod frame;
mod frontmatter;
mod hidden;
mod interface;
mod markdown;
mod nearest;
mod sanitize;
mod set;
mod source;
mod template;
#[doc(hidden)]
pub mod text;
mod tools;
mod types;

pub use attachment::{ATTACHMENT_ID, with_attachments_named};
pub use code::Code;
pub use diagnostic::Diagnostic;
pub use encoding::{Decoded, Malformed, Unmarked, decode_text, strip_bom};
pub use file::{File, MAX_FILE_BYTES, decode, is_ignored};
pub use fix::{Change, Fix, TaskChange};
pub use frame::Frame;
pub use frontmatter::{Choice, Frontmatter};
pub use interface::{Claim, Fact, Interface, Name, Placeholder, Task, TemplateItem};
pub use nearest::nearest;
pub use sanitize::is_invisible;
pub use set::{Checked, Prompt, PromptSet};
pub use template::{RenderError, Template};
pub use tools::{Capability, ToolName, Tools, meant_tool};
pub use types::{EnumData, OTHER_VARIANT, Type, TypeId, View};
