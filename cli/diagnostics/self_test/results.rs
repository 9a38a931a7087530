//! What the self-test's commands should have left in memory, worked out on the host.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::device::Timestamps;
use crate::device::self_test::{CELLS, CommandKind, FILL_BYTE, ITEMS, TestContext};

/// Of a long kernel. Mesa's CPU driver leaves any loop after 65,535.
pub const ROUNDS: u32 = 50_000;
/// A round is four steps that each need the one before, and no device takes eight steps in a nanosecond.
pub const LONG_KERNEL_NS: f64 = ROUNDS as f64 * 4.0 / 8.0;

const HALF: usize = CELLS / 2;

/// As count.cl has it.
static HASH: LazyLock<u32> = LazyLock::new(|| {
    (0..ROUNDS)
        .fold(0, |hash: u32, round| (hash ^ hash >> 15).wrapping_mul(2_654_435_761).wrapping_add(round))
});

#[derive(Serialize, Deserialize)]
pub struct Submission {
    /// Each run of one counts.
    pub commands: usize,
    /// Its kernels ran for [`ROUNDS`].
    pub is_long: bool,
    /// `CLOCK_MONOTONIC` before it was submitted, and once it was known to have ended.
    pub host_ns: [u64; 2],
    /// Of its last commands.
    pub own: Vec<Timestamps>,
}

/// Zeros, and then what copies read.
pub fn at_start() -> [u32; CELLS] {
    std::array::from_fn(|cell| if cell < HALF { 0 } else { cell as u32 })
}

fn commands<'a>(submissions: impl IntoIterator<Item = &'a Submission>) -> u32 {
    submissions.into_iter().map(|submission| submission.commands as u32).sum()
}

/// What is wrong with the device's buffer, after all of a form's commands.
pub fn on_device(effect: CommandKind, submissions: &[Submission], found: &[u32]) -> Option<String> {
    let mut expected = at_start();
    match effect {
        CommandKind::Kernel => {
            expected[..ITEMS].fill(commands(submissions));
            expected[ITEMS] = HASH.wrapping_mul(commands(submissions.iter().filter(|one| one.is_long)));
        }
        CommandKind::Copy => expected.copy_within(HALF.., 0),
        CommandKind::Fill => expected[..HALF].fill(u32::from_ne_bytes([FILL_BYTE; 4])),
        CommandKind::Download => {}
    }
    difference("device", found, &expected)
}

/// What is wrong with the host's buffer, just after the wait for the last of these.
pub fn on_host(
    test_context: &dyn TestContext,
    effect: CommandKind,
    submissions: &[Submission],
) -> Option<String> {
    match effect {
        CommandKind::Download => difference("host", &test_context.seen(), &at_start()[HALF..]),
        CommandKind::Kernel if test_context.kernel_writes_to_host() => {
            // Launches may overlap, so any of the last batch may have written last.
            let fresh = commands(submissions.iter().rev().skip(1)) + 1..=commands(submissions);
            let stale = test_context.seen().into_iter().take(ITEMS).find(|count| !fresh.contains(count))?;
            Some(format!("after the wait for launch {}, host memory holds the count {stale}", fresh.end()))
        }
        _ => None,
    }
}

fn difference(memory: &str, found: &[u32], expected: &[u32]) -> Option<String> {
    let (word, (found, expected)) =
        found.iter().zip(expected).enumerate().find(|(_, (found, expected))| found != expected)?;
    Some(format!("word {word} of {memory} memory is {found}, not {expected}"))
}
