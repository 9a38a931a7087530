//! Text to and from the user: messages on stderr, results on stdout, and the values of options.

pub mod message;
pub mod print;
pub mod quantity;
