//! Storage for one value whose type is known only by its footprint.

use alloc::alloc::{Layout, alloc, dealloc, handle_alloc_error};
use core::cell::UnsafeCell;
use core::marker::PhantomData;
use core::mem::MaybeUninit;
use core::ptr::NonNull;

use crate::types::table::{Addr, Footprint};

/// Memory from the global allocator, as `Box` and `Vec` hold it: none for a size of zero.
pub(super) fn allocate(layout: Layout) -> Addr {
    if layout.size() == 0 {
        return layout.dangling_ptr();
    }
    // SAFETY: the size is not zero.
    NonNull::new(unsafe { alloc(layout) }).unwrap_or_else(|| handle_alloc_error(layout))
}

/// # Safety
/// `addr` came from [`allocate`] with this layout, and is not used again.
pub(super) unsafe fn free(addr: Addr, layout: Layout) {
    if layout.size() != 0 {
        // SAFETY: the caller's promise.
        unsafe { dealloc(addr.as_ptr(), layout) }
    }
}

#[repr(align(16))]
struct Chunk(#[expect(dead_code, reason = "only its size is used")] [u8; 16]);

/// Room for a value, which it never drops. A value that does not fit inline lives on the heap, and
/// the inline bytes hold its address.
pub(crate) struct Room<const CHUNKS: usize = 2> {
    inline: UnsafeCell<MaybeUninit<[Chunk; CHUNKS]>>,
    footprint: &'static Footprint,
}

impl<const CHUNKS: usize> Room<CHUNKS> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new(footprint: &'static Footprint) -> Self {
        let room = Room { inline: UnsafeCell::new(MaybeUninit::uninit()), footprint };
        if !room.is_inline() {
            // SAFETY: a chunk has room for an address.
            unsafe { room.inline.get().cast::<Addr>().write(allocate(footprint.layout)) }
        }
        room
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn is_inline(&self) -> bool {
        let layout = self.footprint.layout;
        layout.size() <= size_of::<[Chunk; CHUNKS]>() && layout.align() <= align_of::<Chunk>()
    }

    /// Good for reading and writing until the room moves.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn addr(&self) -> Addr {
        let inline = NonNull::from(&self.inline).cast::<u8>();
        // SAFETY: `new` stored the address.
        if self.is_inline() { inline } else { unsafe { inline.cast::<Addr>().read() } }
    }

    /// # Safety
    /// A value that the footprint can drop has been written here, and is valid for `'a`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub unsafe fn assume_init<'a>(self) -> Holder<'a, CHUNKS> {
        Holder { room: self, life: PhantomData }
    }
}

impl<const CHUNKS: usize> Drop for Room<CHUNKS> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn drop(&mut self) {
        if !self.is_inline() {
            // SAFETY: `new` allocated it.
            unsafe { free(self.addr(), self.footprint.layout) }
        }
    }
}

/// A room with a value in it. Neither `Send` nor `Sync`, since the value may not be.
pub(crate) struct Holder<'a, const CHUNKS: usize = 2> {
    room: Room<CHUNKS>,
    life: PhantomData<(&'a (), *mut ())>,
}

impl<'a, const CHUNKS: usize> Holder<'a, CHUNKS> {
    #[inline]
    pub fn new<T: 'a>(value: T) -> Self {
        // SAFETY: `T` outlives `'a`.
        unsafe { Self::unbounded(value) }
    }

    /// # Safety
    /// The holder is dropped before anything that `value` borrows.
    #[inline]
    pub unsafe fn unbounded<T>(value: T) -> Self {
        let room = Room::new(const { &Footprint::of::<T>() });
        // SAFETY: the room was made for a `T`.
        unsafe {
            room.addr().cast().write(value);
            room.assume_init()
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn addr(&self) -> Addr {
        self.room.addr()
    }
}

impl<const CHUNKS: usize> Drop for Holder<'_, CHUNKS> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn drop(&mut self) {
        if let Some(drop) = self.room.footprint.drop {
            // SAFETY: the value is initialised, and this is its one drop.
            unsafe { drop(self.addr().as_ptr()) }
        }
    }
}
