//! What we know of each of a driver's objects, found with no lock.
//!
//! Entries are never removed, so a reference to one lasts. When the driver reuses a handle, so do we its
//! entry: memory follows the number of distinct addresses, not the number of objects ever made.

use std::iter::successors;
use std::sync::OnceLock;

use xpuprof_api::Handle;

type Link<T> = OnceLock<Box<Node<T>>>;

struct Node<T> {
    handle: Handle,
    value: T,
    next: Link<T>,
}

/// `BUCKETS` is a power of two.
pub struct HandleMap<T, const BUCKETS: usize>(Box<[Link<T>]>);

impl<T, const BUCKETS: usize> Default for HandleMap<T, BUCKETS> {
    fn default() -> Self {
        Self((0..BUCKETS).map(|_| OnceLock::new()).collect())
    }
}

impl<T: Default, const BUCKETS: usize> HandleMap<T, BUCKETS> {
    #[inline]
    fn bucket(&self, handle: Handle) -> &Link<T> {
        &self.0[(handle.key().wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as usize % BUCKETS]
    }

    #[inline]
    fn chain(first: &Link<T>) -> impl Iterator<Item = &Node<T>> {
        successors(first.get(), |node| node.next.get()).map(Box::as_ref)
    }

    #[inline]
    pub fn get(&self, handle: Handle) -> Option<&T> {
        Self::chain(self.bucket(handle)).find(|node| node.handle == handle).map(|node| &node.value)
    }

    /// The handle's entry, made with the default value if it has none.
    pub fn entry(&self, handle: Handle) -> &T {
        let mut link = self.bucket(handle);
        loop {
            let node = link.get_or_init(|| Box::new(Node { handle, value: T::default(), next: Link::new() }));
            if node.handle == handle {
                return &node.value;
            }
            link = &node.next;
        }
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.0.iter().flat_map(Self::chain).map(|node| &node.value)
    }
}
