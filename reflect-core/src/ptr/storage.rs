//! Memory for one value whose type is known only by its *footprint*: its layout and drop function.
//!
//! [`Memory`] is a heap allocation. [`Storage`] is space for one value, inline if the value is
//! small. [`Holder`] is storage that contains a value and drops it. A [`Stash`] is the form in
//! which a table's function returns a value, such as a guard or an iterator, for a `Holder` to
//! adopt.

use alloc::alloc::{Layout, alloc, handle_alloc_error};
use core::cell::UnsafeCell;
use core::marker::PhantomData;
use core::mem::{ManuallyDrop, MaybeUninit};

use crate::table::{Addr, Chunk, Footprint, Stash};

/// An allocation from the global allocator, which is freed on drop. As in `Box` and `Vec`, nothing
/// is allocated for a size of zero.
pub(super) struct Memory {
    pub addr: Addr,
    layout: Layout,
}

impl Memory {
    #[inline]
    pub fn new(layout: Layout) -> Memory {
        if layout.size() == 0 {
            return Memory::empty(layout);
        }
        // SAFETY: the layout is not empty.
        let addr = unsafe { alloc(layout) };
        if addr.is_null() { handle_alloc_error(layout) } else { Memory { addr, layout } }
    }

    /// Returns zero-sized memory with the alignment of `like`.
    #[inline]
    pub fn empty(like: Layout) -> Memory {
        let layout = Layout::from_size_align(0, like.align()).expect("the alignment is a layout's");
        Memory { addr: layout.dangling_ptr().as_ptr(), layout }
    }

    /// # Safety
    /// `addr` must have been allocated with `layout`. The caller gives up the allocation.
    pub unsafe fn adopt(addr: Addr, layout: Layout) -> Memory {
        Memory { addr, layout }
    }

    /// Reallocates, keeping the bytes that still fit. Returns false, and changes nothing, on
    /// failure.
    pub fn resize(&mut self, new: Layout) -> bool {
        assert!(new.align() == self.layout.align());
        if new.size() == 0 {
            *self = Memory::empty(new);
        } else if new != self.layout {
            // SAFETY: the memory has the old layout, and the new one has its alignment and is not
            // empty.
            let moved = unsafe {
                match self.layout.size() {
                    0 => alloc(new),
                    _ => alloc::alloc::realloc(self.addr, self.layout, new.size()),
                }
            };
            if moved.is_null() {
                return false;
            }
            (self.addr, self.layout) = (moved, new);
        }
        true
    }

    #[inline]
    pub fn leak(self) -> Addr {
        ManuallyDrop::new(self).addr
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        if self.layout.size() != 0 {
            // SAFETY: it was allocated with this layout.
            unsafe { alloc::alloc::dealloc(self.addr, self.layout) }
        }
    }
}

impl Footprint {
    pub(crate) const fn of<T>() -> Footprint {
        let drop: unsafe fn(*mut T) = core::ptr::drop_in_place::<T>;
        // SAFETY: thin raw pointers are ABI-compatible, as `fn`'s documentation guarantees. Using
        // the drop glue itself saves compiling a wrapper for each type.
        let drop = unsafe { core::mem::transmute::<unsafe fn(*mut T), unsafe fn(Addr)>(drop) };
        Footprint {
            layout: Layout::new::<T>(),
            drop: if core::mem::needs_drop::<T>() { Some(drop) } else { None },
        }
    }
}

/// Possibly uninitialized memory for one value. Dropping it frees the memory, but never drops the
/// value. If the value does not fit inline, the inline bytes hold the address of an owned
/// [`Memory`].
pub(super) struct Storage<const CHUNKS: usize = 2>(ManuallyDrop<Stash<CHUNKS>>);

impl<const CHUNKS: usize> Storage<CHUNKS> {
    #[inline]
    pub fn new(footprint: &'static Footprint) -> Self {
        match Self::fits(footprint.layout) {
            true => Storage(ManuallyDrop::new(Stash {
                bytes: UnsafeCell::new(MaybeUninit::uninit()),
                footprint,
            })),
            false => Storage::on_heap(Memory::new(footprint.layout), footprint),
        }
    }

    #[inline]
    pub fn fits(layout: Layout) -> bool {
        layout.size() <= size_of::<[Chunk; CHUNKS]>() && layout.align() <= align_of::<Chunk>()
    }

    /// Uses `memory` as storage. Panics unless it has the footprint's layout, and that does not fit
    /// inline.
    pub fn on_heap(memory: Memory, footprint: &'static Footprint) -> Self {
        assert!(memory.layout == footprint.layout && !Self::fits(memory.layout));
        let bytes = UnsafeCell::new(MaybeUninit::<[Chunk; CHUNKS]>::uninit());
        // SAFETY: a chunk is large enough for an address, and aligned for one.
        unsafe { bytes.get().cast::<Addr>().write(memory.leak()) };
        Storage(ManuallyDrop::new(Stash { bytes, footprint }))
    }

    #[cfg(feature = "serde")]
    #[inline]
    pub fn is_for(&self, footprint: &Footprint) -> bool {
        core::ptr::eq(self.0.footprint, footprint)
    }

    /// Returns the value's address, which is valid for reads and writes until the storage moves.
    #[inline]
    pub fn addr(&self) -> Addr {
        let inline = self.0.bytes.get().cast::<u8>();
        if Self::fits(self.0.footprint.layout) {
            return inline;
        }
        // SAFETY: where the value does not fit, `on_heap` stored its address.
        unsafe { inline.cast::<Addr>().read() }
    }

    /// Moves the bytes into an allocation that a `Box` could own. Afterwards this is storage for
    /// `()`.
    #[inline]
    pub fn take_memory(&mut self) -> Memory {
        let (layout, addr) = (self.0.footprint.layout, self.addr());
        self.0.footprint = const { &Footprint::of::<()>() };
        // SAFETY: inline bytes are copied to an allocation of their size. Otherwise `addr` was
        // allocated with this layout, and the storage no longer owns it.
        unsafe {
            if !Self::fits(layout) {
                return Memory::adopt(addr, layout);
            }
            let memory = Memory::new(layout);
            self.addr().copy_to_nonoverlapping(memory.addr, layout.size());
            memory
        }
    }
}

impl<const CHUNKS: usize> Drop for Storage<CHUNKS> {
    #[inline]
    fn drop(&mut self) {
        let layout = self.0.footprint.layout;
        if !Self::fits(layout) {
            drop(Memory { addr: self.addr(), layout });
        }
    }
}

/// Erases the type of `value`. The value leaks unless a [`Holder`] adopts the result.
#[inline]
pub(crate) fn stash<T, const CHUNKS: usize>(value: T) -> Stash<CHUNKS> {
    let mut storage = ManuallyDrop::new(Storage::new(const { &Footprint::of::<T>() }));
    // SAFETY: the storage was made for a `T`, and is not used again.
    unsafe {
        storage.addr().cast::<T>().write(value);
        ManuallyDrop::take(&mut storage.0)
    }
}

/// Like [`stash`], but also calls `then` on the value once it is stored.
#[inline]
pub(crate) fn stash_with<T, R>(value: T, then: impl FnOnce(&mut T) -> R) -> (Stash, R) {
    // SAFETY: `stash` made the stash, and the holder does not outlive this call.
    let holder: Holder<'_> = unsafe { Holder::adopt(stash(value)) };
    // SAFETY: the holder contains a `T`, and nothing else can access it.
    let result = then(unsafe { &mut *holder.addr().cast() });
    let mut storage = ManuallyDrop::new(holder.release());
    // SAFETY: the storage is not used again.
    (unsafe { ManuallyDrop::take(&mut storage.0) }, result)
}

/// Storage that contains a value, and drops it. It is neither `Send` nor `Sync`, since the value
/// may not be.
pub(super) struct Holder<'a, const CHUNKS: usize = 2> {
    storage: Storage<CHUNKS>,
    life: PhantomData<(&'a (), *mut ())>,
}

impl<'a, const CHUNKS: usize> Holder<'a, CHUNKS> {
    /// # Safety
    /// `storage` must hold a value that matches its footprint and is valid for `'a`.
    #[inline]
    pub unsafe fn new(storage: Storage<CHUNKS>) -> Self {
        Holder { storage, life: PhantomData }
    }

    /// # Safety
    /// The argument must come from [`stash`], called on a value that is valid for `'a`.
    #[inline]
    pub unsafe fn adopt(stash: Stash<CHUNKS>) -> Self {
        Holder { storage: Storage(ManuallyDrop::new(stash)), life: PhantomData }
    }

    #[inline]
    pub fn addr(&self) -> Addr {
        self.storage.addr()
    }

    /// Gives up the value without dropping it.
    #[inline]
    pub fn release(self) -> Storage<CHUNKS> {
        // SAFETY: the storage is read once, and the holder is never dropped.
        unsafe { core::ptr::read(&ManuallyDrop::new(self).storage) }
    }
}

impl<const CHUNKS: usize> Drop for Holder<'_, CHUNKS> {
    #[inline]
    fn drop(&mut self) {
        if let Some(drop) = self.storage.0.footprint.drop {
            // SAFETY: the value is initialized, and nothing else drops it.
            unsafe { drop(self.addr()) }
        }
    }
}
