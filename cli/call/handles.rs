//! Short names for one process's handles, such as `queue#2` and `kernel#5(gemm)`.
//!
//! Objects of a kind are numbered in the order in which they were made. A name outlasts its object, so that a use
//! after release shows, until the driver gives the handle to another.

use std::fmt::Write;

use rustc_hash::FxHashMap;
use xpuprof_report::model::names::KernelNames;
use xpuprof_report::present::text::printable;

const MAX_LABEL: usize = 60;

#[derive(Clone)]
struct Object {
    kind: &'static str,
    number: u64,
    label: Option<Box<str>>,
}

#[derive(Default)]
pub struct HandleNames {
    objects: FxHashMap<u64, Object>,
    counts: FxHashMap<&'static str, u64>,
    labels: FxHashMap<Vec<u8>, Box<str>>,
}

impl HandleNames {
    /// Takes note of a handle that the driver gave out. Unless it `is_new`, it may have a name already.
    pub fn given(&mut self, handle: u64, kind: &'static str, is_new: bool) {
        if handle != 0 && (is_new || self.objects.get(&handle).is_none_or(|known| known.kind != kind)) {
            let number = self.counts.entry(kind).or_default();
            *number += 1;
            self.objects.insert(handle, Object { kind, number: *number, label: None });
        }
    }

    /// Gives a kernel the name of its function.
    pub fn label(&mut self, handle: u64, symbol: &[u8]) {
        let Some(kernel) = self.objects.get_mut(&handle).filter(|object| object.kind == "kernel") else {
            return;
        };
        let label = self.labels.entry(symbol.to_vec()).or_insert_with(|| {
            let short = printable(&KernelNames::default().of(&String::from_utf8_lossy(symbol)).short);
            short
                .char_indices()
                .nth(MAX_LABEL)
                .map_or(short.clone(), |(end, _)| format!("{}...", &short[..end]))
                .into()
        });
        kernel.label = Some(label.clone());
    }

    /// Gives `handle` the name of `other`.
    pub fn alias(&mut self, handle: u64, other: u64) {
        let object = self.objects.get(&other).cloned();
        self.objects.extend(object.map(|object| (handle, object)));
    }

    pub fn knows(&self, handle: u64) -> bool {
        self.objects.contains_key(&handle)
    }

    /// A handle that no call gave out is shown as the number that it is.
    pub fn write(&self, line: &mut String, handle: u64) {
        let Some(Object { kind, number, label }) = self.objects.get(&handle) else {
            return write_address(line, handle);
        };
        let _ = write!(line, "{kind}#{number}");
        if let Some(label) = label {
            line.extend(["(", label, ")"]);
        }
    }
}

pub fn write_address(line: &mut String, address: u64) {
    if address == 0 { line.push_str("NULL") } else { _ = write!(line, "{address:#x}") }
}
