//! Remembers which version of a built-in prompt each ejected file was copied from.

use std::collections::BTreeMap;
use std::path::Path;

use preflow_prompt::{Code, Diagnostic, File, strip_bom};

use super::folder;

/// It lies beside the overrides, so that it travels with them.
const RECORD: &str = ".ejected.json";

/// Each ejected prompt's name, and the fingerprint of the built-in text at the time.
#[derive(Default)]
pub struct Ejected(BTreeMap<String, String>);

impl Ejected {
    /// The record in one program's folder of overrides. There need be none.
    pub fn read(folder: &Path) -> Result<Self, Diagnostic> {
        let path = folder.join(RECORD);
        if !path.exists() {
            return Ok(Self::default());
        }
        let record = serde_json::from_str(strip_bom(&folder::read(&path)?));
        record.map(Self).map_err(|error| {
            folder::unreadable(&path, &error)
                .with_help("mend it, or delete it: it only records what was ejected")
        })
    }

    /// The warning, if `built_in` has changed since `ejected` was copied from it.
    pub(super) fn outdated(
        &self,
        program: &str,
        built_in: &File,
        ejected: &File,
    ) -> Option<Diagnostic> {
        let (name, now) = (File::canonical_name(&built_in.name), fingerprint(&built_in.text));
        (*self.0.get(&name)? != now && fingerprint(&ejected.text) != now).then(|| {
            Diagnostic::new(Code::OutdatedOverride, format!("the built-in `{name}` has changed since it was ejected"))
                .in_file(&ejected.path)
                .with_help(format!(
                    "see `prompts diff {program} {name}`, take what you want, then run `prompts eject {program} {name} --reviewed`"
                ))
        })
    }

    /// Notes that the override of `built_in` rests on its present text.
    pub fn record(&mut self, built_in: &File) {
        self.0.insert(File::canonical_name(&built_in.name), fingerprint(&built_in.text));
    }

    /// Writes the record into one program's folder of overrides.
    pub fn write(&self, folder: &Path) -> std::io::Result<()> {
        std::fs::write(folder.join(RECORD), serde_json::to_string_pretty(&self.0)? + "\n")
    }
}

/// FNV-1a, which is the same in every release, of the text without the marks of an editor.
fn fingerprint(text: &str) -> String {
    let bytes = strip_bom(text).trim_end().bytes().filter(|&byte| byte != b'\r');
    let hash = bytes.fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    });
    format!("{hash:016x}")
}
