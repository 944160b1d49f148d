//! What lies inside a type: one descriptor for each kind, with the functions that it needs.
//!
//! Every function here takes the address of a live, aligned value of the table's type. One that
//! takes `exclusive` makes a mutable pointer only when it is true.

use alloc::vec::Vec;
use core::any::TypeId;
use core::cell::UnsafeCell;
use core::mem::MaybeUninit;
use core::time::Duration;

use super::{
    CellKind, ChanDir, Footprint, Mark, Method, PointerKind, RawRecord, Signature, Thunk, Type,
};

/// Where a value lies. Null stands for nothing only where a function says so.
pub type Addr = *mut u8;

/// An address, with the length of a slice or a string, or the vtable of a cell of a `dyn` value.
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

/// An address with the table of what lies there.
#[derive(Clone, Copy)]
pub struct Erased {
    pub(crate) ptr: Ptr,
    pub(crate) ty: &'static Type,
}

/// The bytes of a value that a table's function hands over, such as a lock's guard. If they do not
/// fit, the chunks hold their address on the heap.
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

/// The addresses of up to four neighbouring fields of a variant.
pub type Window = [*const u8; 4];

/// The variants of an enum.
pub struct EnumTable {
    /// In declaration order.
    pub variants: &'static [RawRecord],
    /// The written discriminants by variant index, or `None` where the enum defines none.
    pub discriminants: Option<&'static [(usize, i128)]>,
    /// Whether a negative entry in `discriminants` stands for a `u128` above `i128::MAX`.
    pub unsigned: bool,
    /// The variant without fields that is marked `#[default]`.
    pub default: Option<u16>,
    /// Gives the active variant, and fills in the window of its fields that has the given number.
    /// The addresses are good only for measuring their distance from the enum's.
    pub locate: unsafe fn(Addr, usize, &mut Window) -> usize,
    /// Moves the given fields into a new value of a buildable variant.
    pub build: unsafe fn(usize, *const Addr, Addr),
}

#[derive(Clone, Copy)]
pub(crate) struct OptionTable {
    pub elem: Link,
    /// The payload's address, good only for measuring its distance from the option's, or null. The
    /// table of `elem` comes with it, to save a call.
    pub locate: unsafe fn(Addr) -> (*const u8, &'static Type),
    /// Takes null for `None`.
    pub build: unsafe fn(payload: Addr, out: Addr),
}

#[derive(Clone, Copy)]
pub(crate) struct ListTable {
    pub elem: Link,
    /// The table of `[T]`, where the list is always one run.
    pub slice: Option<&'static Type>,
    pub runs: unsafe fn(Addr, exclusive: bool) -> Runs,
    pub editor: ListEditor,
}

/// A list's elements, which a ring buffer keeps in two runs.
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
    /// Overwrites a `Vec` with one made from raw parts. All editing of `Vec`s shares one body, so
    /// an element type costs two tiny functions.
    Vec(unsafe fn(Addr, buffer: Ptr, capacity: usize)),
    /// Returns false if there is no room.
    Custom(unsafe fn(Addr, ListEdit) -> bool),
}

/// A change to a list. Positions are in range.
#[derive(Clone, Copy)]
pub(crate) enum ListEdit {
    /// Initialises the list, empty.
    Create,
    /// Takes the element only if it succeeds.
    Insert {
        at: usize,
        from: Addr,
    },
    Remove {
        at: usize,
        to: Addr,
    },
    Truncate(usize),
    /// To no less than the length.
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
    /// Gives null for a missing key.
    pub get: unsafe fn(Addr, key: Addr, exclusive: bool) -> Addr,
    /// Returns whether it created the map, or removed an entry.
    pub edit: unsafe fn(Addr, MapEdit<'_>) -> bool,
}

/// Gives a key and its value, or nulls after the last.
pub(crate) type NextEntry = unsafe fn(iterator: Addr) -> (Addr, Addr);

pub(crate) enum MapEdit<'e> {
    Create,
    /// Takes the key at once, and asks for the value after the key's `Hash` or `Ord` has run.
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
    /// Takes over a boxed target and writes a pointer to it.
    pub adopt: Option<unsafe fn(Erased, out: Addr)>,
}

#[derive(Clone, Copy)]
pub(crate) enum Follow {
    /// The pointer is the address of a sized target, as a reference and a `Box` are documented to be.
    Direct,
    Typed(unsafe fn(Addr, exclusive: bool) -> Erased),
    /// The pointer is a handle, which knows its own marks.
    Handle(unsafe fn(Addr) -> (Erased, Mark)),
    /// Gives a strong pointer, and the target that it keeps alive.
    Weak(unsafe fn(Addr) -> Option<(Stash, Erased)>),
}

pub(crate) struct CellTable {
    pub elem: Link,
    pub kind: CellKind,
    /// Blocks for no longer than `timeout`, and may give up sooner. A once cell is never asked to write.
    pub enter: unsafe fn(Ptr, write: bool, timeout: Duration) -> Entered,
    /// Gives `None` for an empty once cell.
    pub get_mut: unsafe fn(Ptr) -> Option<Content>,
    pub is_poisoned: Option<unsafe fn(Ptr) -> bool>,
    /// Only a once cell takes null, for no content.
    pub build: unsafe fn(content: Addr, out: Addr),
}

/// The address of a cell's content, and its concrete type if the cell holds a `dyn` value.
pub(crate) type Content = (Addr, Option<&'static Type>);

/// What a cell answers when it is entered.
pub(crate) enum Entered {
    /// A guard, and the content that is valid while it lives, wherever it is moved.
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

/// What a closure that was made at run time calls. It takes the arguments and writes the result.
pub(crate) type Body = alloc::boxed::Box<dyn Fn(&[Erased], Addr) + Send + Sync>;

pub(crate) struct FuncTable {
    pub signature: fn() -> &'static Signature,
    pub thunk: Thunk,
    /// Reads the pointer, aligned or not.
    pub address: unsafe fn(Addr) -> *const (),
    /// For a closure, writes a new one that runs the body.
    pub make: Option<unsafe fn(Body, out: Addr)>,
    /// Whether a closure must be `Send` or `Sync`.
    pub crosses_threads: bool,
}

pub(crate) struct ChanTable {
    pub elem: Link,
    pub dir: ChanDir,
    /// Moves one element through the second address. On failure it stays where it was.
    pub transfer: unsafe fn(Addr, Addr, block: bool) -> Transfer,
}

#[cfg_attr(not(feature = "std"), expect(dead_code))]
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Transfer {
    Done,
    WouldBlock,
    Closed,
}
