//! Reads what a child process prints. Secrets go first, before anything is cut or split into lines: half of
//! one would not be recognised.

use std::io;

use encoding_rs::UTF_8;
use preflow_engine::agent::{Redactor, StreamRedactor};
use preflow_engine::sys::process::for_each_chunk;
use tokio::io::AsyncRead;

/// Hands `take` the text on a pipe, without its secrets, until the pipe closes.
pub(crate) async fn for_each_text(
    pipe: Option<impl AsyncRead + Unpin>,
    redactor: Redactor,
    mut take: impl FnMut(&str),
) -> io::Result<()> {
    let (mut decoder, mut stream) = (UTF_8.new_decoder(), StreamRedactor::new(redactor));
    let mut redact = |chunk: &[u8], is_last| {
        let mut text =
            String::with_capacity(decoder.max_utf8_buffer_length(chunk.len()).unwrap_or_default());
        _ = decoder.decode_to_string(chunk, &mut text, is_last);
        stream.push(&text)
    };
    for_each_chunk(pipe, |chunk| {
        take(&redact(chunk, false));
        Ok(())
    })
    .await?;
    take(&(redact(&[], true) + &stream.finish()));
    Ok(())
}
