//! The traits and table constructors for lists, maps and sets, both std's and other crates'.

use alloc::vec::Vec;
use core::ptr::{from_mut, from_ref, null_mut};

use super::shims::erase;
use crate::ptr::stash;
use crate::reflect::{Describe, Own, Reflect, printed_only};
use crate::table::{
    Addr, Kind, Link, ListEdit, ListEditor, ListTable, MapEdit, MapTable, NextEntry, Ptr, Runs,
    Seal, Shape, Stash, Type, flags,
};

/// A growable list that stores its elements in at most two contiguous slices, called runs.
/// Implement this trait, and then make the table with [`Type::list`].
///
/// Printers show the list as std shows a `Vec`, and never call its `Debug`.
///
/// ```
/// use reflect_core::{ListContainer, Reflect, Type, value_of_mut};
///
/// struct Stack<T>(Vec<T>);
///
/// impl<T: Reflect> ListContainer for Stack<T> {
///     type Element = T;
///     fn empty() -> Self { Stack(Vec::new()) }
///     fn runs(&self) -> (&[T], &[T]) { (&self.0, &[]) }
///     fn runs_mut(&mut self) -> (&mut [T], &mut [T]) { (&mut self.0, &mut []) }
///     fn insert(&mut self, index: usize, element: T) { self.0.insert(index, element) }
///     fn remove(&mut self, index: usize) -> T { self.0.remove(index) }
///     fn truncate(&mut self, len: usize) { self.0.truncate(len) }
/// }
///
/// // SAFETY: the table is made for `Self`, and any list of `T`s is a valid stack.
/// unsafe impl<T: Reflect> Reflect for Stack<T> {
///     const TYPE: &'static Type = &unsafe { Type::list::<Self>(module_path!(), "Stack") };
/// }
///
/// let mut stack = Stack(vec![1]);
/// value_of_mut(&mut stack).push(2)?;
/// assert_eq!(stack.0, [1, 2]);
/// # Ok::<(), reflect_core::Error>(())
/// ```
pub trait ListContainer: Sized {
    /// The element type.
    type Element;

    /// An empty list.
    fn empty() -> Self;
    /// Returns the elements in order, as two slices. A contiguous list leaves the second empty.
    fn runs(&self) -> (&[Self::Element], &[Self::Element]);
    /// Returns the same slices as [`runs`](Self::runs), mutably.
    fn runs_mut(&mut self) -> (&mut [Self::Element], &mut [Self::Element]);
    /// Inserts at an index that is at most the length.
    fn insert(&mut self, index: usize, element: Self::Element);
    /// Removes at an index that is less than the length.
    fn remove(&mut self, index: usize) -> Self::Element;
    /// Shortens the list.
    fn truncate(&mut self, len: usize);

    /// How many elements fit without growing.
    fn capacity(&self) -> usize {
        self.runs().0.len() + self.runs().1.len()
    }

    /// Whether one more element can be inserted.
    fn has_room(&self) -> bool {
        true
    }

    /// Grows or shrinks to about `capacity`. Returns false if there is not enough memory.
    fn set_capacity(&mut self, _capacity: usize) -> bool {
        true
    }
}

/// A map, or a set viewed as a map whose values are `()`. Implement this trait, and then make the
/// table with [`Type::map`] or [`Type::set`], as in the example of [`ListContainer`].
///
/// Printers show it as std shows its maps and sets, and never call its `Debug`.
pub trait MapContainer: Sized {
    /// The key, or a set's element.
    type Key;
    /// The value, or `()` for a set.
    type Value;
    /// Whether the iteration order is meaningful. If it is not, printers sort the entries.
    const ORDERED: bool;

    /// Returns an empty map, or `None` if one cannot be made, as when the hasher is unknown.
    fn empty() -> Option<Self>;
    /// The number of entries.
    fn count(&self) -> usize;
    /// How many entries fit without growing, if the map has such a number.
    fn capacity(&self) -> Option<usize> {
        None
    }
    /// The entries.
    fn entries(&self) -> impl Iterator<Item = (&Self::Key, &Self::Value)>;
    /// The entries with mutable values, in the same order as [`entries`](Self::entries).
    fn entries_mut(&mut self) -> impl Iterator<Item = (&Self::Key, &mut Self::Value)>;
    /// The value for a key.
    fn get(&self, key: &Self::Key) -> Option<&Self::Value>;
    /// The value for a key.
    fn get_mut(&mut self, key: &Self::Key) -> Option<&mut Self::Value>;
    /// Returns the value for `key`, first inserting the result of `make` if the key is missing.
    /// Like the `entry` API, it should call `make` only after the key's `Hash` or `Ord`, which may
    /// panic.
    fn get_or_insert_with(
        &mut self,
        key: Self::Key,
        make: impl FnOnce() -> Self::Value,
    ) -> &mut Self::Value;
    /// Removes an entry, and keeps the others in their order.
    fn remove_entry(&mut self, key: &Self::Key) -> Option<(Self::Key, Self::Value)>;
    /// Removes every entry.
    fn clear(&mut self);

    /// Returns the position of each given key that the map contains, or `None` if the map does not
    /// keep insertion order. A map that does must also implement
    /// [`swap_entries`](Self::swap_entries), so that edits preserve its order.
    fn positions(&self, _keys: &[&Self::Key]) -> Option<Vec<usize>> {
        None
    }

    /// Swaps the entries at each pair of positions, in turn.
    fn swap_entries(&mut self, _swaps: &mut dyn Iterator<Item = (usize, usize)>) {}
}

impl Type {
    /// The table of a list, for its `unsafe impl Reflect`.
    ///
    /// # Safety
    /// `C` must stay valid however its elements are inserted or changed. If `C` is `Send`, its
    /// elements must be `Send`.
    pub const unsafe fn list<C: ListContainer<Element: Reflect>>(
        module: &'static str,
        name: &'static str,
    ) -> Type {
        // SAFETY: the caller's promise.
        unsafe { Type::list_of::<C, Own>(module, name) }
    }

    /// Like [`Type::list`], but `D` describes the elements; see [`Container`](crate::Container).
    ///
    /// # Safety
    /// As for [`Type::list`].
    pub const unsafe fn list_of<C: ListContainer, D: Describe<C::Element>>(
        module: &'static str,
        name: &'static str,
    ) -> Type {
        let (elem, editor) = (
            Link(D::__LINK),
            ListEditor::Custom(if D::__WRITES { edit_list::<C> } else { |_, _| printed_only() }),
        );
        let shape = Shape::List(ListTable {
            elem,
            slice: None,
            runs: if D::__WRITES { runs::<C, true> } else { runs::<C, false> },
            editor,
        });
        // SAFETY: the functions are for `C`.
        unsafe { Type::of::<C>(Seal::new(), Kind::Slice, shape) }
            .named(module, name)
            .with(flags::TABLE_DEBUG)
    }

    /// The table of a map, for its `unsafe impl Reflect`.
    ///
    /// # Safety
    /// `C` must stay valid whatever entries are put in it. If `C` is `Send`, its entries must be
    /// `Send`. No method may keep a copy of a borrowed key, which may be a `&str` that lives only
    /// for the call.
    pub const unsafe fn map<C: MapContainer<Key: Reflect, Value: Reflect>>(
        module: &'static str,
        name: &'static str,
    ) -> Type {
        // SAFETY: the caller's promise.
        unsafe { Type::map_of::<C, Own, Own>(module, name) }
    }

    /// Like [`Type::map`], but `K` and `V` describe the keys and the values; see
    /// [`Container`](crate::Container).
    ///
    /// # Safety
    /// As for [`Type::map`].
    pub const unsafe fn map_of<C: MapContainer, K: Describe<C::Key>, V: Describe<C::Value>>(
        module: &'static str,
        name: &'static str,
    ) -> Type {
        let table = const {
            &MapTable {
                key: Link(K::__LINK),
                value: Link(V::__LINK),
                ordered: C::ORDERED,
                // SAFETY: `C` is sized.
                len: unsafe { erase::<fn(&C) -> usize, _>(C::count) },
                // SAFETY: `C` is sized.
                capacity: unsafe { erase::<fn(&C) -> Option<usize>, _>(C::capacity) },
                iter: if K::__WRITES { iter::<C, true> } else { iter::<C, false> },
                get: if K::__WRITES { get::<C> } else { |_, _, _| printed_only() },
                edit: if K::__WRITES { edit_map::<C> } else { |_, _| printed_only() },
            }
        };
        // SAFETY: the functions are for `C`.
        unsafe { Type::of::<C>(Seal::new(), Kind::Map, Shape::Map(table)) }
            .named(module, name)
            .with(flags::TABLE_DEBUG | flags::REFINABLE)
    }

    /// The table of a set, for its `unsafe impl Reflect`.
    ///
    /// # Safety
    /// As for [`Type::map`].
    pub const unsafe fn set<C: MapContainer<Key: Reflect, Value = ()>>(
        module: &'static str,
        name: &'static str,
    ) -> Type {
        // SAFETY: the caller's promise.
        unsafe { Type::set_of::<C, Own>(module, name) }
    }

    /// Like [`Type::set`], but `D` describes the elements; see [`Container`](crate::Container).
    ///
    /// # Safety
    /// As for [`Type::map`].
    pub const unsafe fn set_of<C: MapContainer<Value = ()>, D: Describe<C::Key>>(
        module: &'static str,
        name: &'static str,
    ) -> Type {
        // SAFETY: the caller's promise.
        Type { kind: Kind::Set, ..unsafe { Type::map_of::<C, D, Own>(module, name) } }
    }
}

unsafe fn runs<C: ListContainer, const WRITES: bool>(list: Addr, exclusive: bool) -> Runs {
    assert!(WRITES || !exclusive);
    let list = list.cast::<C>();
    // SAFETY: the list is a `C` (T1). The capacity is read first, so that no later borrow
    // invalidates the mutable one.
    let (capacity, (front, back)) = unsafe {
        match ((*list).capacity(), exclusive) {
            (capacity, true) if WRITES => {
                let (front, back) = (*list).runs_mut();
                (capacity, (from_mut(front).cast_const(), from_mut(back).cast_const()))
            }
            (capacity, _) => {
                let (front, back) = (*list).runs();
                (capacity, (from_ref(front), from_ref(back)))
            }
        }
    };
    Runs { front: Ptr::of_slice(front), back: Ptr::of_slice(back), capacity }
}

unsafe fn edit_list<C: ListContainer>(list: Addr, edit: ListEdit) -> bool {
    let list = list.cast::<C>();
    // SAFETY: `list` points to a `C`, or to memory for one in `Create`, and the edit's addresses
    // are valid for its element type (T1).
    unsafe {
        match edit {
            ListEdit::Create => list.write(C::empty()),
            ListEdit::Insert { .. } if !(*list).has_room() => return false,
            ListEdit::Insert { at, from } => (*list).insert(at, from.cast::<C::Element>().read()),
            ListEdit::Remove { at, to } => to.cast::<C::Element>().write((*list).remove(at)),
            ListEdit::Truncate(len) => (*list).truncate(len),
            ListEdit::SetCapacity(capacity) => return (*list).set_capacity(capacity),
        }
    }
    true
}

unsafe fn iter<C: MapContainer, const WRITES: bool>(
    map: Addr,
    exclusive: bool,
) -> (Stash<5>, NextEntry) {
    fn stashed<I: Iterator<Item = (Addr, Addr)>>(entries: I) -> (Stash<5>, NextEntry) {
        let next = |entries: &mut I| entries.next().unwrap_or((null_mut(), null_mut()));
        // SAFETY: `I` is sized.
        (stash(entries), unsafe { erase::<fn(&mut I) -> (Addr, Addr), _>(next) })
    }
    assert!(WRITES || !exclusive);
    // SAFETY: the map is a `C`, and is borrowed mutably only when it is exclusive (T1).
    unsafe {
        match exclusive {
            true if WRITES => stashed(
                C::entries_mut(&mut *map.cast())
                    .map(|(k, v)| (from_ref(k) as Addr, from_mut(v).cast())),
            ),
            _ => stashed(
                C::entries(&*map.cast()).map(|(k, v)| (from_ref(k) as Addr, from_ref(v) as Addr)),
            ),
        }
    }
}

unsafe fn get<C: MapContainer>(map: Addr, key: Addr, exclusive: bool) -> Addr {
    // SAFETY: as in `iter`, and the key is a `C::Key`.
    unsafe {
        match exclusive {
            true => C::get_mut(&mut *map.cast(), &*key.cast())
                .map_or(null_mut(), |value| from_mut(value).cast()),
            false => C::get(&*map.cast(), &*key.cast())
                .map_or(null_mut(), |value| from_ref(value) as Addr),
        }
    }
}

unsafe fn edit_map<C: MapContainer>(map: Addr, edit: MapEdit<'_>) -> bool {
    let map = map.cast::<C>();
    // SAFETY: `map` points to a `C`, or to memory for one in `Create`, and the edit's addresses are
    // valid for its key and value types (T1). A reference to a sized key has the layout of its
    // address.
    unsafe {
        match edit {
            MapEdit::Create => return C::empty().map(|empty| map.write(empty)).is_some(),
            MapEdit::Remove { key, to } => {
                let Some((key, value)) = (*map).remove_entry(&*key.cast()) else { return false };
                to[0].cast::<C::Key>().write(key);
                to[1].cast::<C::Value>().write(value);
                return true;
            }
            MapEdit::Insert { key, value } => {
                let mut pending = Some(|| value().cast::<C::Value>().read());
                let make = || pending.take().expect("it is called once")();
                let slot = (*map).get_or_insert_with(key.cast::<C::Key>().read(), make);
                if let Some(mut value) = pending {
                    *slot = value();
                }
            }
            MapEdit::Clear => (*map).clear(),
            MapEdit::Positions(keys, found) => {
                *found = (*map).positions(&*(from_ref(keys) as *const [&C::Key]))
            }
            MapEdit::Swap(swaps) => (*map).swap_entries(swaps),
        }
    }
    false
}
