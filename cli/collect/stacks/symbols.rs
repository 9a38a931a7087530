//! Finds the function, file and line of an offset in a library. It reads files alone, never the process.
//!
//! A file that is not the one that was loaded gives no name at all, rather than a wrong one.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use blazesym::symbolize::source::{Elf, Source};
use blazesym::symbolize::{CodeInfo, Input, Symbolizer};
use rustc_hash::FxHashMap;
use xpuprof_report::model::event::Frame;
use xpuprof_report::model::names::frames::function_name;
use xpuprof_wire::record::FileIdentity;

/// A library and an offset in it; `None` for code that no file holds.
pub type Place = Option<(LibraryId, u64)>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct LibraryId(usize);

struct Library {
    path: PathBuf,
    /// The path, as text.
    shown: String,
    file_identity: Option<FileIdentity>,
}

#[derive(Default)]
pub struct Symbols {
    libraries: Vec<Library>,
    symbolizer: Option<Symbolizer>,
    known: FxHashMap<(LibraryId, u64), Vec<Frame>>,
}

impl Symbols {
    pub fn library(&mut self, path: &[u8], file_identity: Option<FileIdentity>) -> LibraryId {
        let path = PathBuf::from(OsStr::from_bytes(path));
        let known = self
            .libraries
            .iter()
            .position(|known| known.path == path && known.file_identity == file_identity);
        LibraryId(known.unwrap_or_else(|| {
            self.libraries.push(Library { shown: path.to_string_lossy().into_owned(), path, file_identity });
            self.libraries.len() - 1
        }))
    }

    pub fn path(&self, id: LibraryId) -> &str {
        &self.libraries[id.0].shown
    }

    /// Innermost first: several where functions were inlined, and never none.
    pub fn frames(&mut self, place: Place) -> Vec<Frame> {
        let Some((id, offset)) = place else { return vec![Frame::default()] };
        let look_up = || {
            let library = &self.libraries[id.0];
            let bare = Frame { library: library.shown.clone(), offset, ..Frame::default() };
            named(self.symbolizer.get_or_insert_with(Symbolizer::new), library, &bare).unwrap_or(vec![bare])
        };
        self.known.entry((id, offset)).or_insert_with(look_up).clone()
    }
}

fn named(symbolizer: &Symbolizer, library: &Library, bare: &Frame) -> Option<Vec<Frame>> {
    (FileIdentity::of(&library.path)? == library.file_identity?).then_some(())?;
    let source = Source::Elf(Elf::new(&library.path));
    let symbol = symbolizer.symbolize_single(&source, Input::VirtOffset(bare.offset)).ok()?.into_sym()?;
    // In a stripped file, the nearest symbol before an address is seldom its function.
    (symbol.code_info.is_some() || Some(symbol.offset) < symbol.size).then_some(())?;
    let frame = |name: &str, code: Option<&CodeInfo>| Frame {
        function: Some(function_name(name)).filter(|name| !name.is_empty()),
        file: code.map(|code| code.to_path().to_string_lossy().into_owned()),
        line: code.and_then(|code| code.line).filter(|&line| line != 0),
        ..bare.clone()
    };
    let inlined = symbol.inlined.iter().rev().map(|inner| frame(&inner.name, inner.code_info.as_ref()));
    Some(inlined.chain([frame(&symbol.name, symbol.code_info.as_deref())]).collect())
}
