//! Go's `DeepEqual`, `Equal` and `IsZero`.

use alloc::vec::Vec;

use crate::error::{Cause, Error, ErrorKind, Op};
use crate::raw::{Builder, Held, Place, RecordPlace, Visited};
use crate::types::table::traits;
use crate::{Kind, PointerKind, Reflect, Value, View, value_of_borrowed};

/// Whether two values are equal all the way down, private fields included and skipped ones not.
/// Neither needs `PartialEq`, and cycles are fine.
///
/// As in Go, NaN differs from itself unless both sides are the same pointer or container, and a
/// function differs from itself. If nothing differs, an opaque leaf without `PartialEq` or a cell
/// that is held gives an error. The cells that it enters stay entered until it returns.
///
/// ```
/// use std::rc::Rc;
///
/// assert!(reflect_core::deep_equal(&(1, Rc::new("a")), &(1, Rc::new("a")))?);
/// # Ok::<(), reflect_core::Error>(())
/// ```
#[inline]
pub fn deep_equal<T: Reflect + ?Sized>(a: &T, b: &T) -> Result<bool, Error> {
    compare(value_of_borrowed(a).place(), value_of_borrowed(b).place(), true, !T::__IS_DYN)
}

impl Value<'_> {
    /// Like [`deep_equal`], for two handles. Values of different types differ.
    pub fn deep_equal(self, other: Value<'_>) -> Result<bool, Error> {
        compare(self.place(), other.place(), true, false)
    }

    /// Go's `==`: pointers are equal if they have one target, and what is not
    /// [comparable](crate::Type::comparable) gives an error. Values of different types differ.
    pub fn equal(self, other: Value<'_>) -> Result<bool, Error> {
        compare(self.place(), other.place(), false, false)
    }

    /// Whether [`equal`](Value::equal) applies to this value, which for an interface depends on
    /// what it holds.
    pub fn comparable(self) -> bool {
        self.equal(self).is_ok()
    }

    /// Whether this is Go's zero: 0, `false`, `None`, an empty string or container, or a struct,
    /// array or cell of those. An enum or an opaque value is zero if it equals its `Default`.
    ///
    /// No user's `Default` is run for a value that is not exported. There, an enum is zero in its
    /// `#[default]` variant, and an opaque value only if its type is one of std's.
    pub fn is_zero(self) -> bool {
        match self.view() {
            View::Int(0)
            | View::Uint(0)
            | View::Int128(0)
            | View::Uint128(0)
            | View::Bool(false)
            | View::Char('\0') => true,
            View::F32(_) | View::F64(_) => self.float().is_ok_and(|number| number == 0.0),
            View::Complex64(_) | View::Complex128(_) => {
                self.complex().is_ok_and(|parts| parts == (0.0, 0.0))
            }
            View::Struct(mut fields) => fields.all(|(_, field)| field.is_zero()),
            View::List(mut elements) if self.kind() == Kind::Array => elements.all(Value::is_zero),
            _ if self.is_nil().unwrap_or(false) || self.is_empty().unwrap_or(false) => true,
            View::Guarded if self.ty().pointer_kind().is_none() => {
                self.borrow().is_ok_and(|guard| guard.value().is_zero())
            }
            View::Enum(variant, _) if !self.is_exported() => variant.is_default(),
            View::Opaque if !self.is_exported() && !self.ty().has(traits::STD_LEAF) => false,
            View::Enum(..) | View::Opaque => {
                let default = Builder::within(self.ty(), self.place().mark()).own_default();
                default.is_some_and(|default| self.deep_equal(default.value()).unwrap_or(false))
            }
            _ => false,
        }
    }
}

/// Pairs nested deeper than this wait on the heap. Equality does not care in which order they come.
const MAX_RECURSION: u32 = 48;

struct Comparison<'a, 'h> {
    op: Op,
    deep: bool,
    held: &'h Held<'a>,
    waiting: Vec<(Place<'h>, Place<'h>, bool)>,
    /// Pairs of shared targets that are being compared, or were.
    seen: Visited,
    /// The first pair that could not be compared.
    error: Option<Error>,
}

/// `twins` says that both have the very same type, lifetimes included.
fn compare<'a>(a: Place<'a>, b: Place<'a>, deep: bool, twins: bool) -> Result<bool, Error> {
    let held = Held::default();
    let op = if deep { &"deep_equal" } else { &"equal" };
    let mut comparison = Comparison {
        op,
        deep,
        held: &held,
        waiting: Vec::new(),
        seen: Visited::default(),
        error: None,
    };
    let mut equal = a.ty() == b.ty() && comparison.pair(a, b, twins, 0);
    while equal && let Some((a, b, twins)) = comparison.waiting.pop() {
        equal = comparison.pair(a, b, twins, 0);
    }
    match comparison.error {
        Some(error) if equal || !deep => Err(error),
        _ => Ok(equal),
    }
}

impl<'h> Comparison<'_, 'h> {
    /// False once two values of one type are known to differ.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pair(&mut self, a: Place<'h>, b: Place<'h>, twins: bool, depth: u32) -> bool {
        match a.basic_eq(&b) {
            Some(equal) => equal,
            None => self.composite(&a, &b, twins, depth + 1),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn fields(&mut self, a: RecordPlace<'h>, b: RecordPlace<'h>, twins: bool, depth: u32) -> bool {
        let mut index = 0;
        while let Some(next) = a.skip_equal(&b, index) {
            let Some(((_, a), (_, b))) = a.get(next).zip(b.get(next)) else { return true };
            if !self.pair(a, b, twins, depth) {
                return false;
            }
            index = next + 1;
        }
        false
    }

    fn composite(&mut self, a: &Place<'h>, b: &Place<'h>, twins: bool, depth: u32) -> bool {
        if depth > MAX_RECURSION {
            self.waiting.push((*a, *b, twins));
            return true;
        }
        if let Some(((a, _), (b, _))) = a.struct_fields().zip(b.struct_fields()) {
            return self.fields(a, b, twins, depth);
        }
        self.container(*a, *b, twins, depth).unwrap_or_else(|error| {
            self.error.get_or_insert(error);
            true
        })
    }

    #[inline(never)]
    fn container(
        &mut self,
        a: Place<'h>,
        b: Place<'h>,
        twins: bool,
        depth: u32,
    ) -> Result<bool, Error> {
        let (op, ty) = (self.op, a.ty());
        let refuse = |why| Err(a.error(op, Cause::Plain(why)));
        if ty.kind() != Kind::Array && (a.is_unaligned() || b.is_unaligned()) {
            let align = |place: Place<'h>| {
                if place.is_unaligned() { self.held.enter(op, place) } else { Ok(place) }
            };
            return Ok(self.pair(align(a)?, align(b)?, twins, depth));
        }
        // One table may be opaque where the other, of the same type, is not.
        if ty.kind() != b.ty().kind() {
            return refuse(&"only one side reflects");
        }
        Ok(match ty.kind() {
            Kind::Enum => {
                let ((a, ours), (b, theirs)) = (a.variant_fields(op)?, b.variant_fields(op)?);
                ours.index() == theirs.index() && self.fields(a, b, twins, depth)
            }
            Kind::Option => match (a.target(op)?, b.target(op)?) {
                (Some(a), Some(b)) => self.pair(a, b, twins, depth),
                (a, b) => a.is_none() && b.is_none(),
            },
            Kind::Array => self.elements(a, b, twins, depth)?,
            Kind::RawPointer => a.held_address() == b.held_address(),
            Kind::Opaque => {
                return a
                    .own_eq(&b)
                    .map_or_else(|| refuse(&"it is a leaf without `PartialEq`"), Ok);
            }
            Kind::Pointer if !self.deep && ty.unsized_target().kind() != Kind::String => {
                Value::new(a).pointer()? == Value::new(b).pointer()?
            }
            Kind::Pointer | Kind::Interface => self.targets(a, b, twins, depth)?,
            _ if !self.deep => return refuse(&"it is not comparable; use `deep_equal`"),
            Kind::Func => false,
            _ if a.is(&b) => true,
            Kind::Slice => self.elements(a, b, twins, depth)?,
            Kind::Map | Kind::Set => self.entries(a, b, twins, depth)?,
            Kind::Cell => self.targets(a, b, twins, depth)?,
            _ => return refuse(&"channels cannot be compared"),
        })
    }

    fn elements(
        &mut self,
        a: Place<'h>,
        b: Place<'h>,
        twins: bool,
        depth: u32,
    ) -> Result<bool, Error> {
        let (a, b) = (a.list(self.op)?, b.list(self.op)?);
        if let Some((a, b)) = a.memory().zip(b.memory()) {
            return Ok(a == b);
        }
        let mut pairs = (0..a.len()).filter_map(|index| a.get(index).zip(b.get(index)));
        Ok(a.len() == b.len() && pairs.all(|(a, b)| self.pair(a, b, twins, depth)))
    }

    fn entries(
        &mut self,
        a: Place<'h>,
        b: Place<'h>,
        twins: bool,
        depth: u32,
    ) -> Result<bool, Error> {
        let (a, b) = (a.map(self.op)?, b.map(self.op)?);
        if a.len() != b.len() {
            return Ok(false);
        }
        for (key, ours) in a.entries() {
            if !b
                .get(self.op, key, twins)?
                .is_some_and(|theirs| self.pair(ours, theirs, twins, depth))
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn targets(
        &mut self,
        a: Place<'h>,
        b: Place<'h>,
        twins: bool,
        depth: u32,
    ) -> Result<bool, Error> {
        let (ty, op) = (a.ty(), self.op);
        let open = |place: Place<'h>| match ty.pointer_kind() {
            Some(PointerKind::Unique | PointerKind::Shared) => place.target(op),
            _ => match self.held.enter(op, place) {
                Err(error) if error.kind() == ErrorKind::Nil => Ok(None),
                entered => entered.map(Some),
            },
        };
        let (a, b) = match (open(a)?, open(b)?) {
            (Some(a), Some(b)) => (a, b),
            (a, b) => return Ok(a.is_none() && b.is_none()),
        };
        let is_shared = matches!(ty.pointer_kind(), Some(PointerKind::Shared | PointerKind::Weak));
        let may_recur = is_shared && !a.ty().kind().is_basic();
        if (self.deep && a.is(&b))
            || (may_recur && self.seen.insert([a.identity(), b.identity()], 0).is_some())
        {
            return Ok(true);
        }
        // What lies behind a `dyn` or a handle may differ in its lifetimes.
        let twins = twins
            && !ty.elem().is_ok_and(|elem| elem.kind() == Kind::Interface && !elem.is_sized());
        Ok(a.ty() == b.ty() && self.pair(a, b, twins, depth))
    }
}
