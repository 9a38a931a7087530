//! Values as runs of words, and the macros that derive that for records.

use crate::clock::Ticks;

pub(crate) trait Field: Sized {
    fn put(self, words: &mut impl FnMut(u64));
    /// `None` if the words run out, or hold no such value.
    fn take(words: &mut &[u64]) -> Option<Self>;
}

impl Field for u64 {
    #[inline(always)]
    fn put(self, words: &mut impl FnMut(u64)) {
        words(self);
    }

    #[inline(always)]
    fn take(words: &mut &[u64]) -> Option<Self> {
        words.split_off_first().copied()
    }
}

macro_rules! one_word {
    ($($type:ty: $put:expr, $take:expr;)*) => {$(
        impl Field for $type {
            #[inline(always)]
            fn put(self, words: &mut impl FnMut(u64)) {
                u64::put($put(self), words);
            }

            #[inline(always)]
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
    fn put(self, words: &mut impl FnMut(u64)) {
        let [x, y, z] = self;
        x.put(words);
        y.put(words);
        z.put(words);
    }

    #[inline(always)]
    fn take(words: &mut &[u64]) -> Option<Self> {
        Some([T::take(words)?, T::take(words)?, T::take(words)?])
    }
}

impl<T: Field> Field for Option<T> {
    #[inline(always)]
    fn put(self, words: &mut impl FnMut(u64)) {
        self.is_some().put(words);
        if let Some(value) = self {
            value.put(words);
        }
    }

    #[inline(always)]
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
            fn put(self, words: &mut impl FnMut(u64)) {
                $(self.$field.put(words);)*
            }

            #[inline(always)]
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
                fn put(self, words: &mut impl FnMut(u64)) {
                    match self {
                        $(Self::$variant $({ $($field),* })? => {
                            (Tag::$variant as u64).put(words);
                            $($($field.put(words);)*)?
                        })*
                    }
                }

                #[inline(always)]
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
