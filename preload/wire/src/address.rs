//! The ways to the CLI. A sandbox may block any of them, so the library tries each in turn.

use std::fmt;

/// Ways that the CLI could not set up are `None`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Address<'a> {
    /// Of a socket in the abstract namespace, which belongs to the CLI's network namespace.
    pub name: &'a str,
    /// Of a socket in the file system. It holds none of [`Self::SEPARATORS`].
    pub path: Option<&'a str>,
    /// The id of a [mailbox](crate::mailbox), which belongs to the CLI's IPC namespace.
    pub mailbox: Option<i32>,
    /// The index of the word of the library's file at which the CLI waits on a futex. It is under [`Self::BELLS`].
    /// Every process that has loaded the library can wake it, though that tells only that some process did.
    pub bell: Option<u16>,
}

impl<'a> Address<'a> {
    /// Those of an address and of the settings around it.
    pub const SEPARATORS: [char; 3] = [':', ',', ';'];
    /// So many 32-bit words at the start of the library are mapped where they lie in its file, and never written.
    pub const BELLS: u16 = 4096;

    /// Reads what [`fmt::Display`] wrote, with no allocation.
    pub fn parse(text: &'a str) -> Self {
        let mut fields = text.split(':');
        let mut field = || fields.next().filter(|field| !field.is_empty());
        Self {
            name: field().unwrap_or_default(),
            path: field(),
            mailbox: field().and_then(|id| id.parse().ok()),
            bell: field().and_then(|word| word.parse().ok()).filter(|&word| word < Self::BELLS),
        }
    }
}

impl fmt::Display for Address<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let number = |number: Option<i32>| number.map(|number| number.to_string()).unwrap_or_default();
        let (mailbox, bell) = (number(self.mailbox), number(self.bell.map(i32::from)));
        write!(f, "{}:{}:{mailbox}:{bell}", self.name, self.path.unwrap_or_default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_reads_back_with_any_of_its_ways_missing() {
        for ways in 0..8 {
            let address = Address {
                name: "xpuprof-1",
                path: (ways & 1 != 0).then_some("/tmp/a b/xpuprof-1"),
                mailbox: (ways & 2 != 0).then_some(0),
                bell: (ways & 4 != 0).then_some(Address::BELLS - 1),
            };
            assert_eq!(Address::parse(&address.to_string()), address);
        }
    }
}
