//! Tables for lists, maps and sets, ours and other crates' alike.

use core::ptr::NonNull;

use super::Reflect;
use crate::raw::{EntryIter, Holder, Ptr, Runs};
use crate::types::table::{
    Addr, Link, ListEdit, ListEditor, ListTable, MapEdit, MapTable, Shape, traits,
};
use crate::{Kind, Type, type_of};

/// A growable list whose elements lie in at most two runs. [`Type::list`] makes its table.
///
/// Our printers show it as std shows a `Vec`, and never call its `Debug`.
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
    /// What it holds.
    type Element: Reflect;

    /// An empty list.
    fn empty() -> Self;
    /// The elements, in order.
    fn runs(&self) -> (&[Self::Element], &[Self::Element]);
    /// The elements, in order.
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

    /// Grows or shrinks to about `capacity`. Returns false if there is not enough memory.
    fn set_capacity(&mut self, _capacity: usize) -> bool {
        true
    }
}

/// A map, or a set as a map to `()`. [`Type::map`] and [`Type::set`] make its table, as in the
/// example of [`ListContainer`].
///
/// Our printers show it as std shows its own, and never call its `Debug`.
pub trait MapContainer: Sized {
    /// The key, or a set's element.
    type Key: Reflect;
    /// The value, or `()` for a set.
    type Value: Reflect;
    /// Whether the order of iteration means something. If not, printers sort the entries.
    const ORDERED: bool;

    /// An empty map, where one can be made.
    fn empty() -> Option<Self>;
    /// The number of entries.
    fn count(&self) -> usize;
    /// The entries.
    fn entries(&self) -> impl Iterator<Item = (&Self::Key, &Self::Value)>;
    /// The entries, in the same order.
    fn entries_mut(&mut self) -> impl Iterator<Item = (&Self::Key, &mut Self::Value)>;
    /// The value for a key.
    fn get(&self, key: &Self::Key) -> Option<&Self::Value>;
    /// The value for a key.
    fn get_mut(&mut self, key: &Self::Key) -> Option<&mut Self::Value>;
    /// Inserts or replaces an entry.
    fn insert(&mut self, key: Self::Key, value: Self::Value);
    /// Removes an entry.
    fn remove(&mut self, key: &Self::Key) -> Option<Self::Value>;
    /// Removes every entry.
    fn clear(&mut self);
}

impl Type {
    /// The table of a list, for its `unsafe impl Reflect`.
    ///
    /// # Safety
    /// `C` stays valid whatever elements are put in it or changed.
    pub const unsafe fn list<C: ListContainer>(module: &'static str, name: &'static str) -> Type {
        let (elem, editor) =
            (Link::Lazy(type_of::<C::Element>), ListEditor::Custom(edit_list::<C>));
        let shape = Shape::List(ListTable { elem, slice: None, runs: runs::<C>, editor });
        // SAFETY: the functions are for `C`.
        unsafe { Type::of::<C>(Kind::Slice, shape) }.named(module, name).with(traits::TABLE_DEBUG)
    }

    /// The table of a map, for its `unsafe impl Reflect`.
    ///
    /// # Safety
    /// `C` stays valid whatever entries are put in it. Its `get`, `get_mut` and `remove` keep no copy
    /// of the key that they are lent, which may be a `&str` that lives only for the call.
    pub const unsafe fn map<C: MapContainer>(module: &'static str, name: &'static str) -> Type {
        let table = const {
            &MapTable {
                key: Link::Lazy(type_of::<C::Key>),
                value: Link::Lazy(type_of::<C::Value>),
                ordered: C::ORDERED,
                len: count::<C>,
                iter: iter::<C>,
                get: get::<C>,
                edit: edit_map::<C>,
            }
        };
        // SAFETY: the functions are for `C`.
        unsafe { Type::of::<C>(Kind::Map, Shape::Map(table)) }
            .named(module, name)
            .with(traits::TABLE_DEBUG | traits::REFINABLE)
    }

    /// The table of a set, for its `unsafe impl Reflect`.
    ///
    /// # Safety
    /// As for [`Type::map`].
    pub const unsafe fn set<C: MapContainer<Value = ()>>(
        module: &'static str,
        name: &'static str,
    ) -> Type {
        // SAFETY: the caller's promise.
        Type { kind: Kind::Set, ..unsafe { Type::map::<C>(module, name) } }
    }
}

unsafe fn runs<C: ListContainer>(list: Addr, exclusive: bool) -> Runs {
    let mut list = list.cast::<C>();
    // SAFETY: T1. The capacity is read first, so that no borrow follows the mutable one.
    unsafe {
        let capacity = list.as_ref().capacity();
        let (front, back) = if exclusive {
            let (front, back) = list.as_mut().runs_mut();
            (NonNull::from(front), NonNull::from(back))
        } else {
            let (front, back) = list.as_ref().runs();
            (NonNull::from(front), NonNull::from(back))
        };
        Runs { front: Ptr::of_slice(front), back: Ptr::of_slice(back), capacity }
    }
}

unsafe fn edit_list<C: ListContainer>(list: Addr, edit: ListEdit) -> bool {
    let mut list = list.cast::<C>();
    // SAFETY: T1.
    unsafe {
        match edit {
            ListEdit::Create => list.write(C::empty()),
            ListEdit::Insert { at, from } => list.as_mut().insert(at, from.cast().read()),
            ListEdit::Remove { at, to } => to.cast().write(list.as_mut().remove(at)),
            ListEdit::Truncate(len) => list.as_mut().truncate(len),
            ListEdit::SetCapacity(capacity) => return list.as_mut().set_capacity(capacity),
        }
    }
    true
}

unsafe fn count<C: MapContainer>(map: Addr) -> usize {
    // SAFETY: T1.
    C::count(unsafe { map.cast().as_ref() })
}

unsafe fn iter<C: MapContainer>(map: Addr, exclusive: bool) -> EntryIter<'static> {
    unsafe fn erase<I: Iterator<Item = (Addr, Addr)>>(entries: I) -> EntryIter<'static> {
        // SAFETY: T1: the state is an `I`, and the caller drops it while the map is borrowed.
        unsafe {
            EntryIter {
                state: Holder::unbounded(entries),
                next: |state| state.cast::<I>().as_mut().next(),
            }
        }
    }
    // SAFETY: T1.
    unsafe {
        if exclusive {
            erase(
                C::entries_mut(map.cast().as_mut())
                    .map(|(k, v)| (NonNull::from(k).cast(), NonNull::from(v).cast())),
            )
        } else {
            erase(
                C::entries(map.cast().as_ref())
                    .map(|(k, v)| (NonNull::from(k).cast(), NonNull::from(v).cast())),
            )
        }
    }
}

unsafe fn get<C: MapContainer>(map: Addr, key: Addr, exclusive: bool) -> Option<Addr> {
    // SAFETY: T1.
    unsafe {
        let key = key.cast().as_ref();
        Some(match exclusive {
            true => NonNull::from(C::get_mut(map.cast().as_mut(), key)?).cast(),
            false => NonNull::from(C::get(map.cast().as_ref(), key)?).cast(),
        })
    }
}

unsafe fn edit_map<C: MapContainer>(map: Addr, edit: MapEdit) -> bool {
    let mut map = map.cast::<C>();
    // SAFETY: T1.
    unsafe {
        match edit {
            MapEdit::Create => return C::empty().map(|empty| map.write(empty)).is_some(),
            MapEdit::Remove { key, to } => {
                return map
                    .as_mut()
                    .remove(key.cast().as_ref())
                    .map(|value| to.cast().write(value))
                    .is_some();
            }
            MapEdit::Insert { key, value } => {
                map.as_mut().insert(key.cast().read(), value.cast().read())
            }
            MapEdit::Clear => map.as_mut().clear(),
        }
    }
    false
}
