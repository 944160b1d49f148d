//! The traits and table constructors for other crates' pointers and locks.

use alloc::boxed::Box;
use core::ops::{Deref, DerefMut};
use core::ptr::{from_mut, from_ref};
use core::time::Duration;

use super::shims;
use crate::ptr::stash_with;
use crate::reflect::{Describe, Own, Reflect};
use crate::table::{
    Addr, CellKind, CellTable, Content, Entered, Erased, Follow, Kind, Link, PointerKind,
    PointerTable, Seal, Shape, Traits, Type, flags,
};

/// A type that refers to a single target, as `Box<str>` does. Implement this trait, and then make
/// the table with [`Type::pointer`], as in the example of [`ListContainer`](crate::ListContainer).
///
/// Printers show only the target, unless the table records the type's own `Debug`.
pub trait PointerContainer: Sized {
    /// The type that the pointer refers to.
    type Target: ?Sized;

    /// Makes a pointer from a boxed target. Leave it `None` unless every target is valid.
    #[expect(clippy::type_complexity, reason = "an alias would hide the signature to write")]
    const NEW: Option<fn(Box<Self::Target>) -> Self> = None;

    /// Borrows the target mutably. Leave it `None` if other pointers can reach the target.
    const TARGET_MUT: Option<fn(&mut Self) -> &mut Self::Target> = None;

    /// The target.
    fn target(&self) -> &Self::Target;
}

/// A cell or a lock. Implement this trait, and then make the table with [`Type::cell`], as in the
/// example of [`ListContainer`](crate::ListContainer).
///
/// Printers show it as `Name { data: .. }`, and never call its `Debug`.
pub trait CellContainer: Sized {
    /// The type of the guarded value.
    type Content;

    /// True if only one reader can hold the lock at a time, as with a `Mutex`.
    const IS_EXCLUSIVE: bool;

    /// Makes a cell that holds `content`.
    fn new(content: Self::Content) -> Self;
    /// Returns a guard for reading, or `None` if that would block.
    fn try_read(&self) -> Option<impl Deref<Target = Self::Content>>;
    /// Returns a guard for writing, or `None` if that would block.
    fn try_write(&self) -> Option<impl DerefMut<Target = Self::Content>>;
    /// Borrows the content mutably. The exclusive borrow makes a guard unnecessary.
    fn get_mut(&mut self) -> &mut Self::Content;

    /// Like [`try_read`](Self::try_read), but waits for up to `timeout`, which may be zero. The
    /// default does not wait, so a caller that asked to wait polls the lock instead.
    fn try_read_for(&self, _timeout: Duration) -> Option<impl Deref<Target = Self::Content>> {
        self.try_read()
    }

    /// Like [`try_write`](Self::try_write), but waits for up to `timeout`, which may be zero.
    fn try_write_for(&self, _timeout: Duration) -> Option<impl DerefMut<Target = Self::Content>> {
        self.try_write()
    }
}

impl Type {
    /// The table of a pointer, for its `unsafe impl Reflect`.
    ///
    /// # Safety
    /// `P` must stay valid whatever is written to its target. If `P` is `Send` and sets
    /// `TARGET_MUT`, the target must be `Send`.
    pub const unsafe fn pointer<P: PointerContainer<Target: Reflect>>(
        module: &'static str,
        name: &'static str,
    ) -> Type {
        // SAFETY: the caller's promise.
        unsafe { Type::pointer_of::<P, Own>(module, name) }
    }

    /// Like [`Type::pointer`], but `D` describes the target; see [`Container`](crate::Container).
    ///
    /// # Safety
    /// As for [`Type::pointer`].
    pub const unsafe fn pointer_of<P: PointerContainer, D: Describe<P::Target>>(
        module: &'static str,
        name: &'static str,
    ) -> Type {
        unsafe fn follow<P: PointerContainer, D: Describe<P::Target>>(
            pointer: Addr,
            exclusive: bool,
        ) -> Erased {
            // SAFETY: this is a live `P`, borrowed mutably only when it is exclusive (T1).
            unsafe {
                D::__erase(match P::TARGET_MUT.filter(|_| exclusive) {
                    Some(target_mut) => target_mut(&mut *pointer.cast()),
                    None => from_ref(P::target(&*pointer.cast())).cast_mut(),
                })
            }
        }
        unsafe fn adopt<P: PointerContainer, D: Describe<P::Target>>(target: Erased, out: Addr) {
            // SAFETY: the target is allocated as a `Box` would be, and the caller gives up
            // ownership of it (T1).
            unsafe {
                out.cast::<P>()
                    .write(P::NEW.expect("only then is this in the table")(D::__rebox(target)))
            }
        }
        assert!(!D::__IS_DYN, "a pointer to an interface is not supported");
        let table = PointerTable {
            elem: Link(D::__LINK),
            kind: if P::TARGET_MUT.is_some() { PointerKind::Unique } else { PointerKind::Shared },
            pinned: false,
            follow: Follow::Typed(follow::<P, D>),
            adopt: if P::NEW.is_some() { Some(adopt::<P, D>) } else { None },
        };
        // SAFETY: the functions are for `P`, and the target is written only through `TARGET_MUT`.
        unsafe { Type::of::<P>(Seal::new(), Kind::Pointer, Shape::Pointer(table)) }
            .named(module, name)
            .with(flags::TABLE_DEBUG)
    }

    /// Makes the target of a pointer count as redacted. Printers show the pointer's own `Debug`.
    ///
    /// # Safety
    /// The table is for `P`.
    pub const unsafe fn secret<P: core::fmt::Debug>(self) -> Type {
        let traits = const { &Traits { debug: Some(shims::debug::<P>()), ..Traits::NONE } };
        Type { flags: self.flags & !flags::TABLE_DEBUG | flags::SECRET_TARGET, ..self }
            .with_all(traits)
    }

    /// The table of a cell or a lock, for its `unsafe impl Reflect`.
    ///
    /// # Safety
    /// `C` must stay valid whatever is written to its content, and the content must not move when a
    /// guard moves. If `C` is `Send`, its content must be `Send`.
    pub const unsafe fn cell<C: CellContainer<Content: Reflect>>(
        module: &'static str,
        name: &'static str,
    ) -> Type {
        // SAFETY: the caller's promise.
        unsafe { Type::cell_of::<C, Own>(module, name) }
    }

    /// Like [`Type::cell`], but `D` describes the content; see [`Container`](crate::Container).
    ///
    /// # Safety
    /// As for [`Type::cell`].
    pub const unsafe fn cell_of<C: CellContainer, D: Describe<C::Content>>(
        module: &'static str,
        name: &'static str,
    ) -> Type {
        // SAFETY: each function receives a live `C`, except that `build` receives the content and
        // memory for a `C` (T1).
        unsafe {
            let table = const {
                &CellTable {
                    elem: Link(D::__LINK),
                    kind: if C::IS_EXCLUSIVE { CellKind::Mutex } else { CellKind::RwLock },
                    enter: |cell, write, timeout| {
                        if write {
                            writing(C::try_write_for(&*cell.addr.cast(), timeout))
                        } else {
                            reading(C::try_read_for(&*cell.addr.cast(), timeout))
                        }
                    },
                    get_mut: |cell| {
                        Some((from_mut(C::get_mut(&mut *cell.addr.cast())).cast(), None))
                    },
                    is_poisoned: None,
                    build: |content, out| {
                        out.cast::<C>().write(C::new(content.cast::<C::Content>().read()))
                    },
                }
            };
            Type::of::<C>(Seal::new(), Kind::Cell, Shape::Cell(table))
                .named(module, name)
                .with(flags::TABLE_DEBUG)
        }
    }
}

/// Converts an attempt to take a read guard. The content must not move when the guard moves.
pub(crate) fn reading<G: Deref<Target: Sized>>(guard: Option<G>) -> Entered {
    stashed(guard, |guard| (from_ref(&**guard).cast_mut().cast(), None))
}

pub(crate) fn writing<G: DerefMut<Target: Sized>>(guard: Option<G>) -> Entered {
    stashed(guard, |guard| (from_mut(&mut **guard).cast(), None))
}

/// Moves a guard into a `Stash`, and finds its content.
///
/// A guard may hold a `Box` or a `&mut`, and moving one of those invalidates pointers to its
/// target. So the content's address is taken after the guard's last typed move. A stash moves as
/// plain bytes.
pub(super) fn stashed<G>(guard: Option<G>, content: impl FnOnce(&mut G) -> Content) -> Entered {
    let Some(guard) = guard else { return Entered::Busy };
    let (stash, content) = stash_with(guard, content);
    Entered::Guarded(stash, content)
}
