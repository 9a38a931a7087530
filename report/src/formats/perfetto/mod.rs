//! Perfetto's protobuf format. docs/trace-format.md describes it.
//!
//! Viewers get track events with interned names. Between those, packets that viewers pass over carry the same
//! events as a compact capture, which is what xpuprof reads back: so it loses nothing, and finds any damage.

mod message;
mod packets;
mod read;
mod write;

pub use read::{is_ours, read};
pub use write::Writer;

/// The only field of a `Trace`.
const PACKET: u32 = 1;
/// Our field of a `TracePacket`, in the range that Perfetto leaves to others. It is the only one in its packet.
const CAPTURE: u32 = 7973;
/// The field that release 0.1.0 used, which is in Android's range.
const OLD_CAPTURE: u32 = 1973;
