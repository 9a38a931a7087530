//! Keeps a clock's readings in bounded memory, by dropping more of them the older they are.

/// A test for `retain` that drops every other one of the older half of `length` readings. The first stays.
pub fn older_half<T>(length: usize) -> impl FnMut(&T) -> bool {
    let mut index = 0..;
    move |_| index.next().is_some_and(|index| index % 2 == 0 || index >= length / 2)
}
