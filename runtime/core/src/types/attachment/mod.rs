//! Images and PDFs as values of a flow.
//!
//! A value is JSON, which is copied, printed and stored in many places. So an attachment's JSON only names it,
//! by an id that finds its bytes for as long as anything in the process holds them.

mod base64;
mod kept;
mod media;

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError, Weak};

use preflow_prompt::ATTACHMENT_ID;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::{Value, json};

pub use self::kept::Attachments;
use self::media::Media;
use crate::types::{Error, wording};

/// An image or a PDF, with its name. A task that reads one is sent its content, and a placeholder prints the name.
///
/// Clones share the bytes. As JSON it is a description with an id, which only the same process or the run's
/// store can turn back into the attachment.
///
/// ```
/// # use preflow_core::types as preflow;
/// let receipt = preflow::Attachment::new("receipt.pdf", b"%PDF-1.7 ...".to_vec())?;
/// assert_eq!(receipt.media_type(), "application/pdf");
/// assert!(preflow::Attachment::new("receipt.png", b"%PDF-1.7 ...".to_vec()).is_err());
/// # Ok::<(), preflow::Error>(())
/// ```
#[derive(Clone)]
pub struct Attachment(Arc<Content>);

struct Content {
    id: String,
    name: String,
    media: Media,
    bytes: Vec<u8>,
}

/// Every attachment that is alive, by its id.
static ALIVE: Mutex<BTreeMap<String, Weak<Content>>> = Mutex::new(BTreeMap::new());

/// What a dry run makes up.
static SAMPLE: LazyLock<Attachment> = LazyLock::new(|| {
    let (id, name) = (SAMPLE_ID.to_owned(), "sample.png".to_owned());
    Attachment::register(Content { id, name, media: media::PNG, bytes: media::ONE_PIXEL.to_vec() })
});

const SAMPLE_ID: &str = "sample";

fn alive() -> MutexGuard<'static, BTreeMap<String, Weak<Content>>> {
    ALIVE.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Attachment {
    /// The most bytes of one.
    pub const MAX_BYTES: usize = 32 << 20;

    /// A PNG, JPEG, GIF, WebP or PDF file's name and bytes. Of a path, only the last part is kept.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`] if it is empty, too large, of another type, or not of the type that its name says.
    pub fn new(name: &str, bytes: Vec<u8>) -> Result<Self, Error> {
        let random = || RandomState::new().hash_one(bytes.len());
        Self::with_id(format!("{:016x}{:016x}", random(), random()), name, bytes)
    }

    /// The same from what [`to_base64`](Self::to_base64) gave.
    #[doc(hidden)]
    pub fn from_base64(name: &str, text: &str) -> Result<Self, Error> {
        let damaged = || Error::Invalid(format!("the attachment {name:?} is not valid base64"));
        Self::new(name, base64::decode(text).ok_or_else(damaged)?)
    }

    fn with_id(id: String, name: &str, bytes: Vec<u8>) -> Result<Self, Error> {
        let name =
            name.rsplit(['/', '\\']).next().unwrap_or_default().replace(char::is_control, " ");
        let name = wording::shorten(name.trim(), 200);
        let media = Media::of(&name, &bytes)
            .map_err(|why| Error::Invalid(format!("the attachment {name:?} {why}")))?;
        Ok(Self::register(Content { id, name, media, bytes }))
    }

    /// The one that is alive under that id, if there is one, so that a run which is read twice is held once.
    fn register(content: Content) -> Self {
        let mut alive = alive();
        if let Some(known) = alive.get(&content.id).and_then(Weak::upgrade) {
            // Dropping the other takes the lock.
            drop(alive);
            return Self(known);
        }
        let content = Arc::new(content);
        alive.insert(content.id.clone(), Arc::downgrade(&content));
        Self(content)
    }

    fn find(id: &str) -> Option<Self> {
        if id == SAMPLE_ID {
            return Some(SAMPLE.clone());
        }
        alive().get(id).and_then(Weak::upgrade).map(Self)
    }

    /// Its file name.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Such as `image/png` or `application/pdf`.
    pub fn media_type(&self) -> &str {
        self.0.media.media_type
    }

    /// Its content.
    pub fn bytes(&self) -> &[u8] {
        &self.0.bytes
    }

    /// What its JSON names it by. It is safe in a file's name.
    #[doc(hidden)]
    pub fn id(&self) -> &str {
        &self.0.id
    }

    /// The usual ending of a file of its type, without the dot.
    #[doc(hidden)]
    pub fn extension(&self) -> &'static str {
        self.0.media.extensions[0]
    }

    /// Its content in standard base64.
    #[doc(hidden)]
    pub fn to_base64(&self) -> String {
        base64::encode(self.bytes())
    }

    /// Adds each attachment that a value names and whose id has not been `seen`.
    fn gather<'a>(value: &'a Value, seen: &mut HashSet<&'a str>, found: &mut Vec<Self>) {
        let id = value.get(ATTACHMENT_ID).and_then(Value::as_str);
        found.extend(id.filter(|id| seen.insert(id)).and_then(Self::find));
        let items = value.as_array().into_iter().flatten();
        let fields = value.as_object().into_iter().flat_map(|fields| fields.values());
        items.chain(fields).for_each(|part| Self::gather(part, seen, found));
    }

    fn to_json(&self) -> Value {
        let (name, media_type, size) = (self.name(), self.media_type(), self.bytes().len());
        json!({ ATTACHMENT_ID: self.id(), "media_type": media_type, "name": name, "size": size })
    }
}

impl Drop for Content {
    fn drop(&mut self) {
        let mut alive = alive();
        if alive.get(&self.id).is_some_and(|known| known.strong_count() == 0) {
            alive.remove(&self.id);
        }
    }
}

impl PartialEq for Attachment {
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id() || (self.name(), self.bytes()) == (other.name(), other.bytes())
    }
}

impl Eq for Attachment {}

impl fmt::Debug for Attachment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut debug = f.debug_struct("Attachment");
        debug.field("name", &self.name()).field("size", &self.bytes().len()).finish_non_exhaustive()
    }
}

impl Serialize for Attachment {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.to_json().serialize(to)
    }
}

impl<'de> Deserialize<'de> for Attachment {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let json = Value::deserialize(from)?;
        json[ATTACHMENT_ID].as_str().and_then(Self::find).ok_or_else(|| {
            de::Error::custom("an attachment cannot be made from JSON, which lacks its content")
        })
    }
}

impl schemars::JsonSchema for Attachment {
    fn schema_name() -> Cow<'static, str> {
        "Attachment".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({
            "type": "object",
            "properties": {
                ATTACHMENT_ID: { "type": "string" },
                "media_type": { "type": "string" },
                "name": { "type": "string" },
                "size": { "type": "integer" },
            },
            "required": [ATTACHMENT_ID, "media_type", "name", "size"],
            "examples": [SAMPLE.to_json()],
        })
    }
}
