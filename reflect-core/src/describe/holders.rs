//! Tables for other crates' pointers and locks.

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

/// A type that stands for one target, as `Box<str>` does. [`Type::pointer`] makes its table, as in
/// the example of [`ListContainer`](crate::ListContainer).
///
/// Our printers show the target alone, unless the table has the type's own `Debug`.
pub trait PointerContainer: Sized {
    /// What it leads to.
    type Target: ?Sized;

    /// Makes one, where that is possible for every target.
    #[expect(clippy::type_complexity, reason = "an alias would hide the signature to write")]
    const NEW: Option<fn(Box<Self::Target>) -> Self> = None;

    /// Lends the target for writing, where no one else can reach it.
    const TARGET_MUT: Option<fn(&mut Self) -> &mut Self::Target> = None;

    /// The target.
    fn target(&self) -> &Self::Target;
}

/// A cell or a lock. [`Type::cell`] makes its table, as in the example of
/// [`ListContainer`](crate::ListContainer).
///
/// Our printers show it as `Name { data: .. }`, and never call its `Debug`.
pub trait CellContainer: Sized {
    /// What it guards.
    type Content;

    /// Whether readers shut one another out.
    const IS_EXCLUSIVE: bool;

    /// A new one.
    fn new(content: Self::Content) -> Self;
    /// A guard for reading, unless it would have to wait for one.
    fn try_read(&self) -> Option<impl Deref<Target = Self::Content>>;
    /// A guard for writing, unless it would have to wait for one.
    fn try_write(&self) -> Option<impl DerefMut<Target = Self::Content>>;
    /// The content, which needs no guard here.
    fn get_mut(&mut self) -> &mut Self::Content;

    /// Like [`try_read`](Self::try_read), for a lock that can wait with a timeout, which may be zero.
    /// Without this method, a caller that asked to wait polls the lock.
    fn try_read_for(&self, _timeout: Duration) -> Option<impl Deref<Target = Self::Content>> {
        self.try_read()
    }

    /// The same for [`try_write`](Self::try_write).
    fn try_write_for(&self, _timeout: Duration) -> Option<impl DerefMut<Target = Self::Content>> {
        self.try_write()
    }
}

impl Type {
    /// The table of a pointer, for its `unsafe impl Reflect`.
    ///
    /// # Safety
    /// `P` stays valid whatever is written to its target. If `P` is `Send` and lends its target for
    /// writing, the target is `Send`.
    pub const unsafe fn pointer<P: PointerContainer<Target: Reflect>>(
        module: &'static str,
        name: &'static str,
    ) -> Type {
        // SAFETY: the caller's promise.
        unsafe { Type::pointer_of::<P, Own>(module, name) }
    }

    /// The same, with a description of the target; see [`Container`](crate::Container).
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
            // SAFETY: the target is allocated as a `Box` would be, and is given up (T1).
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
    /// `C` stays valid whatever is written to its content, which stays in place when a guard moves.
    /// If `C` is `Send`, so is its content.
    pub const unsafe fn cell<C: CellContainer<Content: Reflect>>(
        module: &'static str,
        name: &'static str,
    ) -> Type {
        // SAFETY: the caller's promise.
        unsafe { Type::cell_of::<C, Own>(module, name) }
    }

    /// The same, with a description of the content; see [`Container`](crate::Container).
    ///
    /// # Safety
    /// As for [`Type::cell`].
    pub const unsafe fn cell_of<C: CellContainer, D: Describe<C::Content>>(
        module: &'static str,
        name: &'static str,
    ) -> Type {
        // SAFETY: each function is given a live `C`, or room for one and its content (T1).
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

/// The content must stay where it is when the guard moves.
pub(crate) fn reading<G: Deref<Target: Sized>>(guard: Option<G>) -> Entered {
    stashed(guard, |guard| (from_ref(&**guard).cast_mut().cast(), None))
}

pub(crate) fn writing<G: DerefMut<Target: Sized>>(guard: Option<G>) -> Entered {
    stashed(guard, |guard| (from_mut(&mut **guard).cast(), None))
}

/// A guard may hold a `Box` or a `&mut`, and moving one of those invalidates pointers to its target.
/// So the content's address is taken after the guard's last typed move. A stash moves as plain bytes.
pub(super) fn stashed<G>(guard: Option<G>, content: impl FnOnce(&mut G) -> Content) -> Entered {
    let Some(guard) = guard else { return Entered::Busy };
    let (stash, content) = stash_with(guard, content);
    Entered::Guarded(stash, content)
}
