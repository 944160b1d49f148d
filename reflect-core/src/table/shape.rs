//! The part of a table that depends on the type's kind, with the functions that operate on values.
//!
//! Every function pointer here requires the address of a live, aligned value of the table's type,
//! or of uninitialized memory for one if it creates a value. A function that takes `exclusive`
//! makes a mutable pointer only when that argument is true.

use alloc::vec::Vec;
use core::any::TypeId;
use core::cell::UnsafeCell;
use core::mem::MaybeUninit;
use core::time::Duration;

use super::{
    CellKind, ChanDir, Footprint, Mark, Method, PointerKind, RawRecord, Signature, Thunk, Type,
};

/// The address of a value. Null means "no value" only where a function documents that.
pub type Addr = *mut u8;

/// A possibly wide pointer. `len` is the length of a slice or a string, or the vtable of a cell
/// that holds a `dyn` value.
#[derive(Clone, Copy)]
pub struct Ptr {
    pub(crate) addr: Addr,
    pub(crate) len: usize,
}

impl Ptr {
    #[inline(always)]
    pub(crate) const fn thin(addr: Addr) -> Ptr {
        Ptr { addr, len: 0 }
    }

    #[inline(always)]
    pub(crate) const fn of_slice<T>(slice: *const [T]) -> Ptr {
        Ptr { addr: slice as Addr, len: slice.len() }
    }
}

/// A type-erased pointer, with the table of its target.
#[derive(Clone, Copy)]
pub struct Erased {
    pub(crate) ptr: Ptr,
    pub(crate) ty: &'static Type,
}

/// Type-erased storage for a value that a table's function returns, such as a lock guard. A value
/// that does not fit in `bytes` is put on the heap, and `bytes` holds its address.
pub(crate) struct Stash<const CHUNKS: usize = 2> {
    pub bytes: UnsafeCell<MaybeUninit<[Chunk; CHUNKS]>>,
    pub footprint: &'static Footprint,
}

#[repr(align(16))]
pub(crate) struct Chunk(#[expect(dead_code, reason = "only its size is used")] [u8; 16]);

/// A reference to another table. Pointers and containers link lazily, so that types can recurse.
#[derive(Clone, Copy)]
pub(crate) struct Link(pub fn() -> &'static Type);

impl Link {
    #[inline(always)]
    pub fn get(self) -> &'static Type {
        self.0()
    }
}

#[derive(Clone, Copy)]
#[repr(u8)] // A plain tag is quicker to test than a niche.
pub(crate) enum Shape {
    Record(RawRecord),
    Leaf,
    Enum(&'static EnumTable),
    Option(OptionTable),
    Array {
        elem: &'static Type,
        len: usize,
        slice: &'static Type,
    },
    Slice {
        elem: Link,
    },
    List(ListTable),
    Map(&'static MapTable),
    Pointer(PointerTable),
    Cell(&'static CellTable),
    Interface(&'static InterfaceTable),
    /// A raw pointer, with the function that reads it, aligned or not.
    Address(unsafe fn(Addr) -> *const ()),
    Func(&'static FuncTable),
    #[cfg_attr(not(feature = "std"), expect(dead_code))]
    Chan(&'static ChanTable),
}

/// The addresses of up to four consecutive fields of a variant. Window `n` starts at field `4 * n`.
pub type Window = [*const u8; 4];

/// The variants of an enum.
pub struct EnumTable {
    /// In declaration order.
    pub variants: &'static [RawRecord],
    /// The explicit discriminants with their variant indices, or `None` if the enum's discriminants
    /// are not defined.
    pub discriminants: Option<&'static [(usize, i128)]>,
    /// Whether a negative entry in `discriminants` stands for a `u128` above `i128::MAX`.
    pub unsigned: bool,
    /// The variant without fields that is marked `#[default]`.
    pub default: Option<u16>,
    /// Returns the index of the active variant, and fills in the window with the given number. The
    /// addresses may be used only to compute offsets from the enum's address.
    pub locate: unsafe fn(Addr, usize, &mut Window) -> usize,
    /// Builds the variant with the given index, which must be buildable, by moving the given
    /// fields.
    pub build: unsafe fn(usize, *const Addr, Addr),
}

#[derive(Clone, Copy)]
pub(crate) struct OptionTable {
    pub elem: Link,
    /// Returns the payload's address, or null for `None`. The address may be used only to compute
    /// an offset from the option's address. The table of `elem` is returned too, to save a call.
    pub locate: unsafe fn(Addr) -> (*const u8, &'static Type),
    /// Writes `Some` by moving the payload, or `None` if `payload` is null.
    pub build: unsafe fn(payload: Addr, out: Addr),
}

#[derive(Clone, Copy)]
pub(crate) struct ListTable {
    pub elem: Link,
    /// The table of `[T]`, if the elements are always contiguous.
    pub slice: Option<&'static Type>,
    pub runs: unsafe fn(Addr, exclusive: bool) -> Runs,
    pub editor: ListEditor,
}

/// A list's elements as two contiguous slices. Only a ring buffer needs the second.
#[derive(Clone, Copy)]
pub(crate) struct Runs {
    pub front: Ptr,
    pub back: Ptr,
    pub capacity: usize,
}

impl Runs {
    #[inline(always)]
    pub const fn one(front: Ptr, capacity: usize) -> Runs {
        Runs { front, back: Ptr { addr: front.addr, len: 0 }, capacity }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum ListEditor {
    /// Overwrites a `Vec` with one made from raw parts. The code that edits a `Vec` is not generic,
    /// so each element type adds only two tiny functions.
    Vec(unsafe fn(Addr, buffer: Ptr, capacity: usize)),
    /// Applies an edit. Returns false if the list is full or cannot allocate.
    Custom(unsafe fn(Addr, ListEdit) -> bool),
}

/// A change to a list. Positions are in range.
#[derive(Clone, Copy)]
pub(crate) enum ListEdit {
    /// Writes an empty list to uninitialized memory.
    Create,
    /// Moves the element out of `from`, but only if the insertion succeeds.
    Insert {
        at: usize,
        from: Addr,
    },
    Remove {
        at: usize,
        to: Addr,
    },
    Truncate(usize),
    /// Sets the capacity, which must be at least the length.
    SetCapacity(usize),
}

pub(crate) struct MapTable {
    pub key: Link,
    pub value: Link,
    pub ordered: bool,

    pub len: unsafe fn(Addr) -> usize,
    pub capacity: unsafe fn(Addr) -> Option<usize>,
    /// The container's own iterator, and the function that advances it.
    pub iter: unsafe fn(Addr, exclusive: bool) -> (Stash<5>, NextEntry),
    /// Returns the address of the key's value, or null if the key is missing.
    pub get: unsafe fn(Addr, key: Addr, exclusive: bool) -> Addr,
    /// Returns whether it created the map, or removed an entry.
    pub edit: unsafe fn(Addr, MapEdit<'_>) -> bool,
}

/// Advances a map's iterator. Returns the addresses of a key and its value, or nulls at the end.
pub(crate) type NextEntry = unsafe fn(iterator: Addr) -> (Addr, Addr);

pub(crate) enum MapEdit<'e> {
    Create,
    /// Moves the key immediately, but calls `value` only after the key's `Hash` or `Ord` has run.
    Insert {
        key: Addr,
        value: &'e mut dyn FnMut() -> Addr,
    },
    /// Moves the stored key and its value to the two addresses in `to`.
    Remove {
        key: Addr,
        to: [Addr; 2],
    },
    Clear,
    /// Only reads the map; see `MapContainer::positions`.
    Positions(&'e [Addr], &'e mut Option<Vec<usize>>),
    /// See `MapContainer::swap_entries`.
    Swap(&'e mut dyn Iterator<Item = (usize, usize)>),
}

#[derive(Clone, Copy)]
pub(crate) struct PointerTable {
    pub elem: Link,
    pub kind: PointerKind,
    pub pinned: bool,
    pub follow: Follow,
    /// Takes ownership of a boxed target, and writes a pointer that holds it to `out`.
    pub adopt: Option<unsafe fn(Erased, out: Addr)>,
}

#[derive(Clone, Copy)]
pub(crate) enum Follow {
    /// The pointer is just the address of a sized target, as is documented for `&T` and `Box`.
    Direct,
    Typed(unsafe fn(Addr, exclusive: bool) -> Erased),
    /// The pointer is a handle such as `Value`. The function returns its target and its marks.
    Handle(unsafe fn(Addr) -> (Erased, Mark)),
    /// Upgrades a `Weak`. Returns the strong pointer, and the target that it keeps alive.
    Weak(unsafe fn(Addr) -> Option<(Stash, Erased)>),
}

pub(crate) struct CellTable {
    pub elem: Link,
    pub kind: CellKind,
    /// Locks or borrows the cell. It blocks for at most `timeout`, and may give up sooner. `write`
    /// is never true for a `OnceCell` or a `OnceLock`.
    pub enter: unsafe fn(Ptr, write: bool, timeout: Duration) -> Entered,
    /// Returns the content of an exclusively borrowed cell, or `None` for an empty once cell.
    pub get_mut: unsafe fn(Ptr) -> Option<Content>,
    pub is_poisoned: Option<unsafe fn(Ptr) -> bool>,
    /// Writes a new cell by moving `content`. Only a once cell accepts null, and is then empty.
    pub build: unsafe fn(content: Addr, out: Addr),
}

/// The address of a cell's content, and its concrete type if the cell holds a `dyn` value.
pub(crate) type Content = (Addr, Option<&'static Type>);

/// The result of `CellTable::enter`.
pub(crate) enum Entered {
    /// A guard and the content. The content is valid while the guard lives, even if the guard
    /// moves.
    Guarded(Stash, Content),
    Copied(Stash),
    Busy,
    Empty,
}

/// A `dyn` type marked as an interface.
pub(crate) struct InterfaceTable {
    /// The id of the `dyn` type without `Send` or `Sync`.
    pub plain: fn() -> TypeId,
    /// Which of `SEND` and `SYNC` this `dyn` type has.
    pub markers: u8,
    /// The methods that can be reflected, sorted by name.
    pub methods: fn() -> &'static [Method],
}

/// The body of a closure that is made at run time. It takes the arguments and writes the result.
pub(crate) type Body = alloc::boxed::Box<dyn Fn(&[Erased], Addr) + Send + Sync>;

pub(crate) struct FuncTable {
    pub signature: fn() -> &'static Signature,
    pub thunk: Thunk,
    /// Reads the function's address. The pointer that holds it may be misaligned.
    pub address: unsafe fn(Addr) -> *const (),
    /// For a closure type, writes a new closure that runs the body.
    pub make: Option<unsafe fn(Body, out: Addr)>,
    /// Whether a closure must be `Send` or `Sync`.
    pub crosses_threads: bool,
}

pub(crate) struct ChanTable {
    pub elem: Link,
    pub dir: ChanDir,
    /// Sends the element at the second address, or receives one into it. On failure nothing is
    /// moved.
    pub transfer: unsafe fn(Addr, Addr, block: bool) -> Transfer,
}

#[cfg_attr(not(feature = "std"), expect(dead_code))]
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Transfer {
    Done,
    WouldBlock,
    Closed,
}
