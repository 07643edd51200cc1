//! The first prompt of a session: the request, the names of its Rust tools, and its attachments.

use preflow_engine::agent::{Error, Request, append};
use serde_json::{Value, json};

use super::connection::Connection;
use super::product::Product;
use super::protocol::text_block;
use super::rust_tools::RustTools;
use crate::shared::attached::{Attached, is_image};
use crate::shared::attachment_files::plain_name;

/// The request's text, and then each attachment after its name. The text is first because other items may
/// share its start, which a cache can then hold.
pub(super) fn first_prompt(
    request: &Request,
    agent: &Connection,
    rust_tools: Option<&RustTools>,
) -> Result<Vec<Value>, Error> {
    let mut text = request.text();
    if let Some(tools) = rust_tools {
        append(&mut text, &tools.note());
    }
    let mut blocks = vec![text_block(&text)];
    for attached in agent.attached.iter() {
        let name = attached.attachment.name();
        let block = block(attached, agent).map_err(|why| {
            Error::permanent(format!(
                "the attachment {name:?} cannot be sent: `{}` {why}; give the task another agent",
                agent.name
            ))
        })?;
        blocks.extend([text_block(&attached.label()), block]);
    }
    Ok(blocks)
}

fn block(attached: &Attached, agent: &Connection) -> Result<Value, &'static str> {
    let Attached { attachment, placeholder } = attached;
    let media_type = attachment.media_type();
    // Gemini CLI drops the images of a prompt that also embeds a file, and passes on any that is embedded.
    match is_image(attachment) && agent.product != Product::Gemini {
        true if agent.takes["image"] == true => {
            Ok(json!({ "type": "image", "data": placeholder, "mimeType": media_type }))
        }
        true => Err("takes no images"),
        // Its model would be charged for the base64 as text, and could not read it.
        false if agent.product == Product::Codex => Err("cannot show a PDF to its model"),
        false if agent.takes["embeddedContext"] == true => {
            let uri = format!("attachment:///{}", plain_name(attachment));
            let resource = json!({ "uri": uri, "mimeType": media_type, "blob": placeholder });
            Ok(json!({ "type": "resource", "resource": resource }))
        }
        false => Err("takes no embedded files, such as a PDF"),
    }
}
