//! The programs that a worker has.

use std::collections::HashMap;

use preflow::remote::Post;

use crate::wire::{UNFIT, Version};

#[derive(Default)]
pub(crate) struct Catalog(HashMap<String, (Version, Post)>);

impl Catalog {
    pub(crate) fn new(posts: impl IntoIterator<Item = Post>) -> Self {
        let entry = |post: Post| (post.flow().name.to_owned(), (Version::of(post.flow()), post));
        Self(posts.into_iter().map(entry).collect())
    }

    /// The program, if this worker has just that version of its flow.
    pub(crate) fn find(&self, wanted: &Version) -> Result<&Post, String> {
        let Version { program, fingerprint } = wanted;
        match self.0.get(program) {
            Some((version, post)) if version == wanted => Ok(post),
            Some((version, _)) => Err(format!(
                "{UNFIT}: it was built from a different version of the flow `{program}` ({}, and the \
                 run has {fingerprint})",
                version.fingerprint
            )),
            None => Err(format!("{UNFIT}: it has no program `{program}`")),
        }
    }
}
