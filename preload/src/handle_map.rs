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
pub struct HandleMap<T, const BUCKETS: usize>(Box<[Link<T>; BUCKETS]>);

impl<T, const BUCKETS: usize> Default for HandleMap<T, BUCKETS> {
    fn default() -> Self {
        // By way of a slice, so that the array is never on the stack.
        let links: Box<[_]> = (0..BUCKETS).map(|_| OnceLock::new()).collect();
        Self(links.try_into().ok().expect("there are that many"))
    }
}

impl<T: Default, const BUCKETS: usize> HandleMap<T, BUCKETS> {
    #[inline]
    fn bucket(&self, handle: Handle) -> &Link<T> {
        &self.0[(handle.key().wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as usize % BUCKETS]
    }

    fn chain(first: &Link<T>) -> impl Iterator<Item = &Node<T>> {
        successors(first.get(), |node| node.next.get()).map(Box::as_ref)
    }

    #[inline]
    pub fn get(&self, handle: Handle) -> Option<&T> {
        let mut node = self.bucket(handle).get()?;
        while node.handle != handle {
            node = node.next.get()?;
        }
        Some(&node.value)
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
