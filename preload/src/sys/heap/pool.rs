//! Memory that does not come from `malloc`: slabs that are cut into blocks of one power of two each.
//!
//! Nothing here takes a lock, so a forked child can go on with its parent's. A slab is never given back.

use std::alloc::Layout;
use std::cell::UnsafeCell;
use std::ptr::null_mut;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, AtomicUsize};

/// Also the size of the largest block.
const SLAB: usize = 32 << 10;
const SMALLEST: usize = 16;
/// That of a slab, which no page is smaller than.
const MAX_ALIGN: usize = 4096;
/// The kernel gives no wider address unless it is asked to.
const ADDRESS_BITS: u32 = 48;
const ADDRESS: u64 = (1 << ADDRESS_BITS) - 1;

/// A stack of free blocks for each size. A block's first word is the address of the next. The top bits of a head
/// count its changes, so that a thread notices a block that was taken and given back meanwhile.
struct FreeLists([AtomicU64; (SLAB / SMALLEST).ilog2() as usize + 1]);

fn block_size(layout: Layout) -> Option<usize> {
    let size = layout.size().max(layout.align()).max(SMALLEST).next_power_of_two();
    (size <= SLAB && layout.align() <= MAX_ALIGN).then_some(size)
}

fn with_address(head: u64, address: u64) -> u64 {
    (head | ADDRESS).wrapping_add(1) | address & ADDRESS
}

impl FreeLists {
    const fn new() -> Self {
        Self([const { AtomicU64::new(0) }; (SLAB / SMALLEST).ilog2() as usize + 1])
    }

    fn head(&self, size: usize) -> &AtomicU64 {
        &self.0[(size / SMALLEST).ilog2() as usize]
    }

    /// Null if there is no free block, and `new_slab` gives null.
    fn take(&self, size: usize, new_slab: impl FnOnce() -> *mut u8) -> *mut u8 {
        // Acquire: pairs with `give_back`, so the link is the one that was written, and the last owner is done.
        let popped = self.head(size).fetch_update(Acquire, Acquire, |head| {
            // SAFETY: slabs stay mapped. If another thread has taken the block, the word is never used.
            let link = unsafe { ((head & ADDRESS) as *const AtomicU64).as_ref() }?;
            Some(with_address(head, link.load(Relaxed)))
        });
        if let Ok(head) = popped {
            return (head & ADDRESS) as *mut u8;
        }
        let slab = new_slab();
        if !slab.is_null() {
            // SAFETY: these are parts of a slab that nobody else has.
            (size..SLAB).step_by(size).for_each(|offset| unsafe { self.give_back(slab.add(offset), size) });
        }
        slab
    }

    /// # Safety
    /// `block` is `size` bytes of a slab, which nothing uses.
    unsafe fn give_back(&self, block: *mut u8, size: usize) {
        // SAFETY: the caller's promise, and every block is aligned to a word.
        let link = unsafe { AtomicU64::from_ptr(block.cast()) };
        let _ = self.head(size).fetch_update(Release, Relaxed, |head| {
            link.store(head & ADDRESS, Relaxed);
            Some(with_address(head, block as u64))
        });
    }
}

/// Memory from the kernel. What is larger than a slab has a mapping of its own.
pub struct Mapped(FreeLists);

fn map(bytes: usize) -> *mut u8 {
    let (access, flags) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
    // SAFETY: a new mapping at an address of the kernel's choice disturbs nothing.
    let address = unsafe { libc::mmap(null_mut(), bytes, access, flags, -1, 0) };
    if address == libc::MAP_FAILED { null_mut() } else { address.cast() }
}

impl Mapped {
    pub const fn new() -> Self {
        Self(FreeLists::new())
    }

    pub fn take(&self, layout: Layout) -> *mut u8 {
        match block_size(layout) {
            Some(size) => self.0.take(size, || map(SLAB)),
            None if layout.align() <= MAX_ALIGN => map(layout.size()),
            None => null_mut(),
        }
    }

    /// # Safety
    /// [`Self::take`] gave `block` for this layout, and nothing uses it.
    pub unsafe fn give_back(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe {
            match block_size(layout) {
                Some(size) => self.0.give_back(block, size),
                None => _ = libc::munmap(block.cast(), layout.size()),
            }
        }
    }
}

/// A few slabs that the process has had since it loaded the library. They take memory only once they are used.
#[repr(C, align(4096))]
pub struct Reserve<const BYTES: usize> {
    slabs: UnsafeCell<[u8; BYTES]>,
    /// How many bytes have been cut into blocks. Relaxed: only uniqueness matters.
    used: AtomicUsize,
    free: FreeLists,
}

// SAFETY: each block of `slabs` has one owner at a time.
unsafe impl<const BYTES: usize> Sync for Reserve<BYTES> {}

impl<const BYTES: usize> Reserve<BYTES> {
    pub const fn new() -> Self {
        Self { slabs: UnsafeCell::new([0; BYTES]), used: AtomicUsize::new(0), free: FreeLists::new() }
    }

    #[inline(always)]
    pub fn holds(&self, block: *mut u8) -> bool {
        (block as usize).wrapping_sub(self.slabs.get() as usize) < BYTES
    }

    pub fn take(&self, layout: Layout) -> *mut u8 {
        let new_slab = || {
            let used = self
                .used
                .fetch_update(Relaxed, Relaxed, |used| Some(used + SLAB).filter(|&end| end <= BYTES));
            used.map_or(null_mut(), |used| self.slabs.get().cast::<u8>().wrapping_add(used))
        };
        block_size(layout).map_or(null_mut(), |size| self.free.take(size, new_slab))
    }

    /// # Safety
    /// As for [`Mapped::give_back`].
    #[cold]
    pub unsafe fn give_back(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        block_size(layout).inspect(|&size| unsafe { self.free.give_back(block, size) });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reserve_that_is_used_up_serves_again_what_comes_back() {
        static RESERVE: Reserve<{ 2 * SLAB }> = Reserve::new();
        let layout = Layout::from_size_align(1000, 8).unwrap();
        let take = || Some(RESERVE.take(layout)).filter(|block| !block.is_null());
        let blocks: Vec<_> = std::iter::from_fn(take).collect();
        assert_eq!(blocks.len(), 2 * SLAB / 1024);
        assert!(blocks.iter().all(|&block| RESERVE.holds(block) && RESERVE.holds(block.wrapping_add(999))));
        // SAFETY: it was taken with this layout.
        unsafe { RESERVE.give_back(blocks[7], layout) };
        assert_eq!((take(), take()), (Some(blocks[7]), None));
    }

    #[test]
    fn threads_never_get_blocks_that_overlap() {
        let pool = Mapped::new();
        let churn = |mark: u8| {
            for round in 0..300 {
                let layouts = [1, 24, 24, 700, SLAB + 1]
                    .map(|size| Layout::from_size_align(size, 1 << (round % 8)).unwrap());
                // SAFETY: each block is used within its layout, and given back once.
                unsafe {
                    let blocks = layouts.map(|layout| (pool.take(layout), layout));
                    blocks.iter().for_each(|&(block, layout)| block.write_bytes(mark, layout.size()));
                    std::thread::yield_now();
                    for (block, layout) in blocks {
                        assert_eq!(block.align_offset(layout.align()), 0);
                        assert!(
                            std::slice::from_raw_parts(block, layout.size()).iter().all(|&byte| byte == mark)
                        );
                        pool.give_back(block, layout);
                    }
                }
            }
        };
        std::thread::scope(|threads| (1..=4).for_each(|mark| _ = threads.spawn(move || churn(mark))));
    }
}
