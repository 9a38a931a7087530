//! Demangles C++ symbols, in bounded time, depth and length.
//!
//! The parser backtracks, so a made-up symbol of a hundred bytes can keep it busy for hours, and nothing can
//! interrupt it. It therefore runs on a thread of its own. Once one has missed its deadline no other is started,
//! and later symbols stay mangled.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{LazyLock, Mutex, PoisonError};
use std::time::Duration;
use std::{fmt, thread};

use cpp_demangle::{DemangleOptions, ParseOptions, Symbol};
use rustc_hash::FxHashMap;

const MAX_MANGLED_BYTES: usize = 16 << 10;
/// Substitutions let a short symbol stand for an exponentially long name.
const MAX_DEMANGLED_BYTES: usize = 64 << 10;
const MAX_DEPTH: u32 = 160;
const STACK_BYTES: usize = 8 << 20;
/// Thousands of times what a real symbol takes.
const DEADLINE: Duration = Duration::from_millis(700);

/// `None` if the symbol is not C++, or is beyond the bounds. A process always gives one symbol the same answer.
pub fn demangle(symbol: &str) -> Option<String> {
    static SHARED: LazyLock<Mutex<Demangler>> = LazyLock::new(Mutex::default);
    SHARED.lock().unwrap_or_else(PoisonError::into_inner).demangle(symbol)
}

#[derive(Default)]
struct Demangler {
    known: FxHashMap<String, Option<String>>,
    gave_up: bool,
}

impl Demangler {
    fn demangle(&mut self, symbol: &str) -> Option<String> {
        if !symbol.starts_with("_Z") || symbol.len() > MAX_MANGLED_BYTES {
            return None;
        }
        if !self.gave_up && !self.known.contains_key(symbol) {
            let ((sender, receiver), owned) = (mpsc::channel(), symbol.to_owned());
            thread::Builder::new().stack_size(STACK_BYTES).spawn(move || sender.send(parse(&owned))).ok()?;
            let answer = receiver.recv_timeout(DEADLINE);
            self.gave_up = answer == Err(RecvTimeoutError::Timeout);
            self.known.insert(symbol.to_owned(), answer.ok().flatten());
        }
        self.known.get(symbol)?.clone()
    }
}

struct Bounded(String);

impl fmt::Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        if self.0.len() + text.len() > MAX_DEMANGLED_BYTES {
            return Err(fmt::Error);
        }
        self.0.push_str(text);
        Ok(())
    }
}

fn parse(symbol: &str) -> Option<String> {
    let parsed =
        Symbol::new_with_options(symbol, &ParseOptions::default().recursion_limit(MAX_DEPTH)).ok()?;
    let mut out = Bounded(String::new());
    let options = DemangleOptions::new().no_return_type().recursion_limit(2 * MAX_DEPTH);
    parsed.structured_demangle(&mut out, &options).ok()?;
    // SYCL names a kernel by a type, and mangles that as the type's `typeinfo` name.
    Some(out.0.strip_prefix("typeinfo name for ").unwrap_or(&out.0).to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn depth_is_bounded() {
        let nested = |depth| demangle(&format!("_Z1fI{}i{}Evv", "1aI".repeat(depth), "E".repeat(depth)));
        assert!(nested(20).is_some() && nested(3000).is_none());
    }

    #[test]
    fn length_is_bounded() {
        // Each parameter holds the one before it twice.
        let doubling = |times| {
            let parameters =
                (0..times).filter_map(|n| char::from_digit(n, 36)).map(|n| format!("S_IS{n}_S{n}_E"));
            demangle(&format!("_Z1f1aIiE{}", parameters.collect::<String>().to_uppercase()))
        };
        assert!(doubling(5).is_some() && doubling(35).is_none());
    }

    #[test]
    fn time_is_bounded_and_earlier_answers_stand() {
        let mut demangler = Demangler::default();
        let answers =
            ["_Z1fi", &format!("_Z1fI{}", "S_I".repeat(27)), "_Z1gi", "_Z1fi"].map(|s| demangler.demangle(s));
        assert_eq!(answers, [Some("f(int)".to_owned()), None, None, Some("f(int)".to_owned())]);
    }
}
