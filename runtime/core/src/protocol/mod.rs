//! What passes between a run and an agent: [`compose`] writes the request, and [`Expected::check`]
//! checks the reply.

mod compose;
mod reply;
mod report;
mod request;
mod sections;
mod text;

pub use self::compose::{RequestContext, compose};
pub use self::reply::Reply;
pub use self::report::{Expected, Verdict};
pub use self::request::Request;
pub use self::text::{append, fenced, repair_section};
