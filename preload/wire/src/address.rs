//! The ways to the CLI. A sandbox may block any of them, so the library tries each in turn.

use serde::{Deserialize, Serialize};

/// Ways that the CLI could not set up are `None`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Address {
    /// Of a socket in the abstract namespace, which belongs to the CLI's network namespace.
    pub name: String,
    /// Of a socket in the file system.
    pub path: Option<String>,
    /// The id of a [mailbox](crate::mailbox), which belongs to the CLI's IPC namespace.
    pub mailbox: Option<i32>,
    /// The index of the word of the library's file at which the CLI waits on a futex. It is under [`Self::BELLS`].
    /// Every process that has loaded the library can wake it, though that tells only that some process did.
    pub bell: Option<u16>,
}

impl Address {
    /// So many 32-bit words at the start of the library are mapped where they lie in its file, and never written.
    pub const BELLS: u16 = 4096;
}
