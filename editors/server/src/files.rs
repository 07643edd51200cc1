//! The files of a workspace: an editor's unsaved text where there is some, and else the disk, which is read once.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use preflow_build::__private::{Disk, Found, Sources, Unlisted};
use preflow_build::editor::{Analysis, Fault, parse};
use preflow_prompt::Diagnostic;

use crate::text::Text;

/// The largest file that is read. A flow with the most tasks that it may have is far smaller.
const MAX_BYTES: u64 = 64 << 20;

/// One version of a Rust file, and its flows.
pub(crate) struct RustFile {
    pub(crate) text: Rc<Text>,
    pub(crate) flows: Vec<Analysis>,
    /// Why it could not be searched for flows.
    pub(crate) fault: Option<Box<Fault>>,
}

impl RustFile {
    fn is_good(&self) -> bool {
        self.fault.is_none() && self.flows.iter().all(Analysis::is_well_formed)
    }
}

pub(crate) fn is_rust(file: &Path) -> bool {
    file.extension().is_some_and(|it| it == "rs")
}

/// Every map has real paths for its keys, but that of the real paths themselves and that of the listings.
#[derive(Default)]
pub(crate) struct Files {
    /// The text that counts in place of the disk's. With none, the file counts as deleted.
    unsaved: HashMap<PathBuf, Option<Rc<Text>>>,
    saved: Saved,
    latest: Cache<Rc<RustFile>>,
    /// The last version of each Rust file in which every flow was well formed.
    last_good: Cache<Rc<RustFile>>,
}

/// What has been read from the disk.
#[derive(Default)]
struct Saved {
    listings: Cache<Vec<Result<PathBuf, Unlisted>>>,
    real: Cache<PathBuf>,
    texts: Cache<Option<Rc<Text>>>,
    prompts: Cache<Result<String, Diagnostic>>,
}

type Cache<T> = RefCell<HashMap<PathBuf, T>>;

fn cached<T: Clone>(cache: &Cache<T>, path: &Path, read: impl FnOnce() -> T) -> T {
    if let Some(known) = cache.borrow().get(path) {
        return known.clone();
    }
    let value = read();
    cache.borrow_mut().insert(path.to_owned(), value.clone());
    value
}

impl Files {
    pub(crate) fn forget_disk(&mut self) {
        self.saved = Saved::default();
    }

    /// Makes `text` count in place of what is saved.
    pub(crate) fn open(&mut self, file: &Path, text: Option<&str>) {
        let file = self.real(file);
        if !self.unsaved.contains_key(&file) && is_rust(&file) {
            // What is saved may be the last good version that there will be for a while.
            let saved = self.rust(&file).filter(|saved| saved.is_good());
            self.last_good.get_mut().extend(saved.map(|saved| (file.clone(), saved)));
        }
        self.unsaved.insert(file, text.map(|text| Text::new(text).into()));
    }

    pub(crate) fn close(&mut self, file: &Path) {
        let file = self.real(file);
        self.unsaved.remove(&file);
        self.last_good.get_mut().remove(&file);
    }

    pub(crate) fn opened(&self) -> impl Iterator<Item = &PathBuf> {
        self.unsaved.iter().filter(|(_, text)| text.is_some()).map(|(file, _)| file)
    }

    /// The same files, to try changes out on.
    pub(crate) fn copy(&self) -> Self {
        Self { unsaved: self.unsaved.clone(), latest: self.latest.clone(), ..Self::default() }
    }

    /// The text of any file, as far as it can be made out.
    pub(crate) fn text(&self, file: &Path) -> Option<Rc<Text>> {
        let file = self.real(file);
        if let Some(text) = self.unsaved.get(&file) {
            return text.clone();
        }
        cached(&self.saved.texts, &file, || {
            // The checker's offsets are of the text that it was given, whatever is on the disk by now.
            if let Some(Ok(checked)) = self.saved.prompts.borrow().get(&file) {
                return Some(Text::new(checked).into());
            }
            file.metadata().ok().filter(|it| it.is_file() && it.len() <= MAX_BYTES)?;
            let bytes = std::fs::read(&file).ok()?;
            let decoded =
                preflow_prompt::decode_text(&bytes, preflow_prompt::Unmarked::Utf8OrUtf16);
            Some(Text::new(&decoded.text).into())
        })
    }

    /// A Rust file as it is now. It is compiled again only if its text has changed.
    pub(crate) fn rust(&self, file: &Path) -> Option<Rc<RustFile>> {
        let (text, file) = (self.text(file)?, self.real(file));
        let mut latest = self.latest.borrow_mut();
        if let Some(same) = latest
            .get(&file)
            .filter(|known| Rc::ptr_eq(&known.text, &text) || known.text.body == text.body)
        {
            return Some(same.clone());
        }
        let (flows, fault) =
            parse(&text.body).map_or_else(|it| (Vec::new(), Some(it)), |it| (it, None));
        let parsed = Rc::new(RustFile { text, flows, fault });
        if parsed.is_good() && self.unsaved.contains_key(&file) {
            self.last_good.borrow_mut().insert(file.clone(), parsed.clone());
        }
        latest.insert(file, parsed.clone());
        Some(parsed)
    }

    /// The version of a Rust file that prompts are checked against.
    pub(crate) fn settled(&self, file: &Path) -> Option<Rc<RustFile>> {
        let latest = self.rust(file)?;
        let good = self.last_good.borrow().get(&self.real(file)).cloned();
        Some(good.filter(|good| !good.flows.is_empty()).unwrap_or(latest))
    }

    /// Where a part of an earlier version of a file is now, unless it is among what has changed.
    pub(crate) fn follow(
        &self,
        file: &Path,
        earlier: &RustFile,
        span: Range<usize>,
    ) -> Option<Range<usize>> {
        earlier.text.follow(span, &*self.text(file)?)
    }
}

impl Sources for Files {
    fn list(&self, folder: &Path) -> Vec<Result<PathBuf, Unlisted>> {
        let mut files = cached(&self.saved.listings, folder, || Disk.list(folder));
        let real = self.real(folder);
        for (file, text) in &self.unsaved {
            let Ok(listed) = file.strip_prefix(&real).map(|inside| folder.join(inside)) else {
                continue;
            };
            let is_it = |entry: &Result<PathBuf, _>| {
                entry.as_ref().is_ok_and(|it| it.as_os_str() == listed.as_os_str())
            };
            match (text, files.iter().position(is_it)) {
                (Some(_), None) => files.push(Ok(listed)),
                (None, Some(position)) => drop(files.remove(position)),
                _ => {}
            }
        }
        files
    }

    /// For a file that does not exist, that is the real path of its folder and then its name.
    fn real(&self, file: &Path) -> PathBuf {
        cached(&self.saved.real, file, || match (file.parent(), file.file_name()) {
            // One call a file, where `canonicalize` makes one for each of its folders.
            (Some(folder), Some(name)) if !file.is_symlink() => self.real(folder).join(name),
            _ => Disk.real(file),
        })
    }

    fn flows(&self, file: &Path) -> Vec<Found> {
        let parsed = self.settled(file);
        parsed.iter().flat_map(|parsed| &parsed.flows).map(|flow| flow.found(file)).collect()
    }

    fn prompt(&self, file: &Path, path: &str) -> Result<String, Diagnostic> {
        let real = self.real(file);
        match self.unsaved.get(&real).and_then(Option::as_ref) {
            Some(text) => preflow_prompt::decode(path, text.original.as_bytes().to_vec()),
            None => cached(&self.saved.prompts, &real, || Disk.prompt(file, path))
                .map_err(|fault| fault.in_file(path)),
        }
    }
}
