//! Hashes a build's inputs, so that the CLI can tell when a program builds the same code again.
//!
//! A build whose inputs are not all in its arguments has no digest, and never counts as a repeat.

use std::hash::{Hash, Hasher};
use std::num::NonZeroU64;

use xpuprof_wire::record::Record;
use xxhash_rust::xxh3::Xxh3Default;

use crate::intercept::scope::{CallResult, CallScope};

pub type Digest = NonZeroU64;

pub fn of(inputs: impl Hash) -> Option<Digest> {
    let mut hasher = Xxh3Default::new();
    inputs.hash(&mut hasher);
    Digest::new(hasher.finish())
}

/// Whether source code takes in a file, which may change between two builds.
pub fn includes_a_file(source: &[u8]) -> bool {
    source.split(|&byte| byte == b'#').skip(1).any(|rest| rest.trim_ascii_start().starts_with(b"include"))
}

/// Records a call that builds.
pub fn record(scope: &CallScope, answer: CallResult, digest: Option<Digest>) {
    if let Some(digest) = digest.filter(|_| scope.capturing()) {
        scope.writer.publish(answer.end, Record::Build { digest: digest.get() });
    }
    scope.record(answer);
}
