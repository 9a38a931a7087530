//! The call into a driver that this process is in, so that another thread can tell which one does not return.

use std::sync::Mutex;
use std::time::Instant;

#[derive(Clone, Copy, PartialEq)]
pub struct OpenCall {
    pub function: &'static str,
    pub since: Instant,
}

static CURRENT: Mutex<Option<OpenCall>> = Mutex::new(None);

impl OpenCall {
    pub fn current() -> Option<Self> {
        *CURRENT.lock().expect("nothing panics under this lock")
    }
}

/// Lasts as long as a call. Only one thread may make these.
pub struct Entered(());

impl Entered {
    pub fn now(function: &'static str) -> Self {
        set(Some(OpenCall { function, since: Instant::now() }));
        Self(())
    }
}

impl Drop for Entered {
    fn drop(&mut self) {
        set(None);
    }
}

fn set(call: Option<OpenCall>) {
    *CURRENT.lock().expect("nothing panics under this lock") = call;
}
