//! Keeps a clock's readings in bounded memory: the older they are, the further apart.

/// A test for `retain` that drops every other one of the older half of `length` readings. The first stays.
pub fn older_half<T>(length: usize) -> impl FnMut(&T) -> bool {
    let mut index = 0..;
    move |_| index.next().is_some_and(|index| index % 2 == 0 || index >= length / 2)
}
