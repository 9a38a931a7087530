//! Appends the fields of a protobuf message to a buffer, with no allocation of their own.

use crate::formats::varint;

const VARINT: u64 = 0;
const FIXED64: u64 = 1;
const LENGTH: u64 = 2;

/// What comes before the length of a string or of a nested message.
pub const fn length_key(field: u32) -> u64 {
    (field as u64) << 3 | LENGTH
}

#[derive(Default)]
pub struct Message(pub Vec<u8>);

impl Message {
    #[inline]
    pub fn int(&mut self, field: u32, value: impl Into<u64>) -> &mut Self {
        varint::put(&mut self.0, u64::from(field) << 3 | VARINT);
        varint::put(&mut self.0, value.into());
        self
    }

    pub fn fixed(&mut self, field: u32, value: u64) -> &mut Self {
        varint::put(&mut self.0, u64::from(field) << 3 | FIXED64);
        self.0.extend(value.to_le_bytes());
        self
    }

    pub fn bytes(&mut self, field: u32, value: impl AsRef<[u8]>) -> &mut Self {
        varint::put(&mut self.0, length_key(field));
        varint::put(&mut self.0, value.as_ref().len() as u64);
        self.0.extend_from_slice(value.as_ref());
        self
    }

    /// Appends fields that were encoded before.
    pub fn fields(&mut self, other: &Self) -> &mut Self {
        self.0.extend_from_slice(&other.0);
        self
    }

    #[inline]
    pub fn nested(&mut self, field: u32, fill: impl FnOnce(&mut Self) -> &mut Self) -> &mut Self {
        varint::put(&mut self.0, length_key(field));
        // Most messages are short enough for one byte of length.
        let at = self.0.len();
        self.0.push(0);
        fill(self);
        match self.0.len() - at - 1 {
            length @ ..0x80 => self.0[at] = length as u8,
            length => {
                let mut spelled = Vec::new();
                varint::put(&mut spelled, length as u64);
                self.0.splice(at..=at, spelled);
            }
        }
        self
    }
}
