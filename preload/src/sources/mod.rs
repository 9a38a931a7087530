//! Sources of events other than a GPU API. `entry` exports the symbols through which each is reached.

pub mod itt;
pub mod xpti;
