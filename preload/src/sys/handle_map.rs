//! A map from a driver's handles to what we know of each object. A lookup takes no lock.
//!
//! An entry is never freed, so a reference to one lasts. One that is removed serves the next new handle, and the
//! buckets double as they fill: memory follows the most objects that were alive at once, and a lookup takes
//! constant time.

use std::iter::successors;
use std::marker::PhantomData;
use std::ptr::{from_ref, null_mut};
use std::sync::Mutex;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicUsize};

use xpuprof_api::Handle;

use super::sync::lock;

/// The handle of an entry that has been removed. No object has this address.
const VACANT: usize = usize::MAX;

/// Null, or a node. Every store is `Release` and every load `Acquire`, here and for a node's handle: a reader that
/// sees a node sees it whole, and one that sees part of a change sees that `changes` has moved.
struct Link<T: 'static>(AtomicPtr<Node<T>>, PhantomData<&'static T>);

impl<T> Link<T> {
    const fn null() -> Self {
        Self(AtomicPtr::new(null_mut()), PhantomData)
    }

    #[inline(always)]
    fn get(&self) -> Option<&'static Node<T>> {
        // SAFETY: nodes are never freed.
        unsafe { self.0.load(Acquire).as_ref() }
    }

    fn set(&self, node: Option<&'static Node<T>>) {
        self.0.store(node.map_or(null_mut(), |node| from_ref(node).cast_mut()), Release);
    }
}

struct Node<T: 'static> {
    handle: AtomicUsize,
    /// The next in its bucket, or the next that is vacant.
    next: Link<T>,
    /// The one that was allocated before it.
    older: Option<&'static Node<T>>,
    value: T,
}

/// `BUCKETS`, a power of two, is how many there are at first.
pub struct HandleMap<T: 'static, const BUCKETS: usize> {
    /// At least `mask + 1` of them. Those that have been outgrown stay, for readers that are still there.
    buckets: AtomicPtr<Link<T>>,
    mask: AtomicUsize,
    /// Odd while nodes are moving between chains, which may lead a reader past the one that it seeks.
    changes: AtomicUsize,
    newest: Link<T>,
    /// Held for every change.
    nodes: Mutex<Nodes<T>>,
}

struct Nodes<T: 'static> {
    allocated: usize,
    vacant: Option<&'static Node<T>>,
}

fn new_buckets<T>(count: usize) -> *mut Link<T> {
    Box::leak((0..count).map(|_| Link::null()).collect::<Box<[_]>>()).as_mut_ptr()
}

impl<T, const BUCKETS: usize> Default for HandleMap<T, BUCKETS> {
    fn default() -> Self {
        Self {
            buckets: AtomicPtr::new(new_buckets(BUCKETS)),
            mask: AtomicUsize::new(BUCKETS - 1),
            changes: AtomicUsize::new(0),
            newest: Link::null(),
            nodes: Mutex::new(Nodes { allocated: 0, vacant: None }),
        }
    }
}

impl<T: Default, const BUCKETS: usize> HandleMap<T, BUCKETS> {
    #[inline(always)]
    fn bucket(&self, handle: usize) -> &Link<T> {
        let index = (handle.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) & self.mask.load(Acquire);
        // SAFETY: buckets are never freed, and a wider mask is stored only after the buckets that it fits.
        unsafe { &*self.buckets.load(Acquire).add(index) }
    }

    /// May miss an entry while another thread changes the map.
    #[inline(always)]
    fn find(&self, handle: Handle) -> Option<&'static Node<T>> {
        let mut node = self.bucket(handle.0).get()?;
        while node.handle.load(Acquire) != handle.0 {
            node = node.next.get()?;
        }
        Some(node)
    }

    #[inline]
    pub fn get(&self, handle: Handle) -> Option<&T> {
        self.find(handle).or_else(|| self.find_surely(handle)).map(|node| &node.value)
    }

    #[cold]
    fn find_surely(&self, handle: Handle) -> Option<&'static Node<T>> {
        let (before, found) = (self.changes.load(Acquire), self.find(handle));
        if before % 2 == 0 && self.changes.load(Acquire) == before {
            return found;
        }
        let _nodes = lock(&self.nodes);
        self.find(handle)
    }

    /// The handle's entry. A new one has the default value, or the one that [`Self::remove`] left.
    #[inline]
    pub fn entry(&self, handle: Handle) -> &T {
        &self.find(handle).unwrap_or_else(|| self.insert(handle)).value
    }

    #[cold]
    fn insert(&self, handle: Handle) -> &'static Node<T> {
        let mut nodes = lock(&self.nodes);
        if let Some(node) = self.find(handle) {
            return node;
        }
        let node = nodes.vacant.unwrap_or_else(|| self.allocate(&mut nodes));
        nodes.vacant = node.next.get();
        self.link(node, handle.0);
        node
    }

    fn allocate(&self, nodes: &mut Nodes<T>) -> &'static Node<T> {
        // Relaxed: the lock orders the stores.
        let count = self.mask.load(Relaxed) + 1;
        if nodes.allocated == count {
            let wider = new_buckets(2 * count);
            self.change(|| {
                self.buckets.store(wider, Release);
                self.mask.store(2 * count - 1, Release);
                self.occupied().for_each(|node| self.link(node, node.handle.load(Acquire)));
            });
        }
        let (handle, older) = (AtomicUsize::new(VACANT), self.newest.get());
        let node = Box::leak(Box::new(Node { handle, next: Link::null(), older, value: T::default() }));
        nodes.allocated += 1;
        self.newest.set(Some(node));
        node
    }

    fn link(&self, node: &'static Node<T>, handle: usize) {
        let bucket = self.bucket(handle);
        node.next.set(bucket.get());
        node.handle.store(handle, Release);
        bucket.set(Some(node));
    }

    fn change(&self, change: impl FnOnce()) {
        // Relaxed: the stores of `change` release this one.
        let before = self.changes.fetch_add(1, Relaxed);
        change();
        self.changes.store(before + 2, Release);
    }

    /// Forgets a handle. Its value goes as it is to a later handle, so the caller resets it first. A reference
    /// that is kept past this call may then be to that handle's value.
    pub fn remove(&self, handle: Handle) {
        let mut nodes = lock(&self.nodes);
        let mut links = successors(Some(self.bucket(handle.0)), |link| Some(&link.get()?.next));
        let found = links.find_map(|link| {
            link.get().filter(|node| node.handle.load(Acquire) == handle.0).map(|node| (link, node))
        });
        let Some((link, node)) = found else { return };
        self.change(|| {
            link.set(node.next.get());
            node.handle.store(VACANT, Release);
            node.next.set(nodes.vacant.replace(node));
        });
    }

    fn occupied(&self) -> impl Iterator<Item = &'static Node<T>> {
        successors(self.newest.get(), |node| node.older).filter(|node| node.handle.load(Acquire) != VACANT)
    }

    /// Takes time for the most entries that there have been at once.
    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.occupied().map(|node| &node.value)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicBool;

    use super::*;

    type Map = HandleMap<AtomicUsize, 2>;

    fn handle(number: usize) -> Handle {
        Handle(0x7f00_0000_0000 + 48 * number)
    }

    #[test]
    fn removed_entries_serve_new_handles() {
        let map = Map::default();
        for number in 0..10_000 {
            map.entry(handle(number)).store(number, Relaxed);
            if let Some(old) = number.checked_sub(3) {
                map.remove(handle(old));
                assert!(map.get(handle(old)).is_none());
            }
        }
        let mut left: Vec<_> = map.values().map(|value| value.load(Relaxed)).collect();
        left.sort_unstable();
        assert_eq!((left, lock(&map.nodes).allocated), (vec![9997, 9998, 9999], 4));
    }

    #[test]
    fn chains_stay_short_as_the_map_grows() {
        let map = Map::default();
        (0..100_000).for_each(|number| _ = map.entry(handle(number)));
        let length = |number| successors(map.bucket(handle(number).0).get(), |node| node.next.get()).count();
        assert!((0..100_000).map(length).max() < Some(8));
    }

    #[test]
    fn an_entry_is_always_found_while_others_come_and_go() {
        for _ in 0..20 {
            let (map, is_over) = (Map::default(), AtomicBool::new(false));
            (0..8).for_each(|number| map.entry(handle(number)).store(number, Relaxed));
            std::thread::scope(|threads| {
                threads.spawn(|| {
                    for number in 8..20_000 {
                        map.entry(handle(number)).store(usize::MAX, Relaxed);
                        if number % 8 != 0 {
                            map.remove(handle(number));
                        }
                    }
                    is_over.store(true, Relaxed);
                });
                for number in (0..8).cycle().take_while(|_| !is_over.load(Relaxed)) {
                    assert_eq!(map.get(handle(number)).map(|value| value.load(Relaxed)), Some(number));
                }
            });
        }
    }
}
