//! Values as runs of words, and the macros that derive that for records.

use crate::clock::Ticks;

/// The words of one record, gathered on the stack.
pub struct Words {
    words: [u64; 16],
    len: usize,
}

impl Words {
    #[inline(always)]
    pub(crate) fn of(value: impl Field) -> Self {
        let mut words = Self { words: [0; 16], len: 0 };
        value.put(&mut words);
        words
    }

    #[inline(always)]
    pub fn as_slice(&self) -> &[u64] {
        &self.words[..self.len]
    }
}

pub(crate) trait Field: Sized {
    fn put(self, words: &mut Words);
    /// `None` if the words run out, or hold no such value.
    fn take(words: &mut &[u64]) -> Option<Self>;
}

impl Field for u64 {
    #[inline(always)]
    fn put(self, words: &mut Words) {
        words.words[words.len] = self;
        words.len += 1;
    }

    #[inline]
    fn take(words: &mut &[u64]) -> Option<Self> {
        words.split_off_first().copied()
    }
}

macro_rules! one_word {
    ($($type:ty: $put:expr, $take:expr;)*) => {$(
        impl Field for $type {
            #[inline(always)]
            fn put(self, words: &mut Words) {
                u64::put($put(self), words);
            }

            #[inline]
            fn take(words: &mut &[u64]) -> Option<Self> {
                u64::take(words).and_then($take)
            }
        }
    )*};
}

one_word! {
    u16: u64::from, |word| word.try_into().ok();
    u32: u64::from, |word| word.try_into().ok();
    i32: |value| value as u64, |word| (word as i64).try_into().ok();
    bool: u64::from, |word| (word < 2).then_some(word == 1);
    Ticks: |Ticks(ticks)| ticks, |word| Some(Ticks(word));
}

impl<T: Field> Field for [T; 3] {
    #[inline(always)]
    fn put(self, words: &mut Words) {
        let [x, y, z] = self;
        x.put(words);
        y.put(words);
        z.put(words);
    }

    #[inline]
    fn take(words: &mut &[u64]) -> Option<Self> {
        Some([T::take(words)?, T::take(words)?, T::take(words)?])
    }
}

impl<T: Field> Field for Option<T> {
    #[inline(always)]
    fn put(self, words: &mut Words) {
        self.is_some().put(words);
        if let Some(value) = self {
            value.put(words);
        }
    }

    #[inline]
    fn take(words: &mut &[u64]) -> Option<Self> {
        Some(if bool::take(words)? { Some(T::take(words)?) } else { None })
    }
}

/// Declares structs that go as their fields, in order.
macro_rules! structs {
    ($($(#[$doc:meta])* pub struct $name:ident {
        $($(#[$field_doc:meta])* pub $field:ident: $type:ty,)*
    })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct $name {
            $($(#[$field_doc])* pub $field: $type,)*
        }

        impl Field for $name {
            #[inline(always)]
            fn put(self, words: &mut Words) {
                $(self.$field.put(words);)*
            }

            #[inline]
            fn take(words: &mut &[u64]) -> Option<Self> {
                Some(Self { $($field: Field::take(words)?,)* })
            }
        }
    )*};
}

/// Declares enums that go as the variant's number and then its fields.
macro_rules! enums {
    ($($(#[$doc:meta])* pub enum $name:ident {
        $($(#[$variant_doc:meta])* $variant:ident $({ $($field:ident: $type:ty),* })?,)*
    })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name {
            $($(#[$variant_doc])* $variant $({ $($field: $type),* })?,)*
        }

        const _: () = {
            enum Tag { $($variant,)* }

            impl Field for $name {
                #[inline(always)]
                fn put(self, words: &mut Words) {
                    match self {
                        $(Self::$variant $({ $($field),* })? => {
                            (Tag::$variant as u64).put(words);
                            $($($field.put(words);)*)?
                        })*
                    }
                }

                #[inline]
                fn take(words: &mut &[u64]) -> Option<Self> {
                    let tag = u64::take(words)?;
                    $(if tag == Tag::$variant as u64 {
                        return Some(Self::$variant $({ $($field: Field::take(words)?),* })?);
                    })*
                    None
                }
            }
        };
    )*};
}

pub(crate) use {enums, structs};
