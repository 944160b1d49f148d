//! Calling a method or a function pointer, once every argument has been checked.

use alloc::vec::Vec;
use core::mem::MaybeUninit;

use super::buffer::Buffer;
use super::{Erased, Mark, Owned, Place, Value, ValueMut, marks};
use crate::error::{Cause, Error, Op};
use crate::types::table::{ListEditor, ListTable, Shape, Thunk};
use crate::{Kind, Method, Param, Passing, Signature};

/// The most parameters that a reflected method may have.
pub(crate) const MAX_PARAMS: usize = 16;

const CALL: Op = &"call";

/// An argument for `call_with`.
#[derive(Debug)]
pub enum Arg<'a> {
    /// For a `&T` parameter, or a `T` that can be copied by [`Value::deep_copy`].
    Ref(Value<'a>),
    /// For a `&mut T` parameter.
    Mut(ValueMut<'a>),
    /// For a `T` parameter.
    Owned(Owned<'a>),
}

impl<'a> From<Value<'a>> for Arg<'a> {
    fn from(value: Value<'a>) -> Arg<'a> {
        Arg::Ref(value)
    }
}

impl<'a> From<ValueMut<'a>> for Arg<'a> {
    fn from(value: ValueMut<'a>) -> Arg<'a> {
        Arg::Mut(value)
    }
}

impl<'a> From<Owned<'a>> for Arg<'a> {
    fn from(value: Owned<'a>) -> Arg<'a> {
        Arg::Owned(value)
    }
}

/// Something that may be called: an aligned, exported, `'static` place, with a thunk of its own
/// table. It is exclusive if the thunk takes it mutably.
#[derive(Clone, Copy)]
pub(crate) struct Callee<'a> {
    place: Place<'a>,
    signature: &'static Signature,
    thunk: Thunk,
}

/// What a call owns until the thunk has run.
#[derive(Default)]
struct Temporaries<'a> {
    moved: Vec<Owned<'a>>,
    packed: Option<Buffer>,
}

impl<'a> Place<'a> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn callee(
        self,
        op: Op,
        signature: &'static Signature,
        thunk: Thunk,
        denied: u8,
    ) -> Result<Callee<'a>, Error> {
        self.deny(op, marks::BORROWED | marks::UNEXPORTED | denied)?;
        self.aligned(op)?;
        Ok(Callee { place: self, signature, thunk })
    }

    pub fn function(self) -> Result<Callee<'a>, Error> {
        let Shape::Func(func) = self.ty.shape else {
            return Err(self.wrong_kind(CALL, &"a function pointer"));
        };
        self.callee(CALL, (func.signature)(), func.thunk, marks::PRIVATE_TYPE)
    }

    /// Finds a method, and the value under this one that it belongs to.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn method(
        self,
        name: &str,
        from_value: bool,
    ) -> Result<(Callee<'a>, &'static Method), Error> {
        let op = &"method_by_name";
        let (receiver, method) = match self.ty.inherent_method(name) {
            Some(method) => (self.as_receiver(op)?, method),
            None => self.promoted_method(op, name)?,
        };
        let mutates = method.receiver == Passing::Mut;
        if mutates && from_value {
            return Err(receiver.error(
                op,
                Cause::Plain(&"the method takes `&mut self`, so call it from a `ValueMut`"),
            ));
        }
        let denied = if mutates { marks::READ_ONLY } else { 0 };
        Ok((receiver.callee(op, &method.signature, method.thunk, denied)?, method))
    }

    /// A private type's own methods may be called, and not those of its fields. The mark stays, so
    /// that a result of a private type gets it too.
    #[inline]
    fn as_receiver(self, op: Op) -> Result<Place<'a>, Error> {
        self.as_named().deny(op, marks::PRIVATE_TYPE).map(|()| self)
    }

    fn promoted_method(self, op: Op, name: &str) -> Result<(Place<'a>, &'static Method), Error> {
        // An embedded interface may hold the struct that embeds it.
        const MAX_HOPS: usize = 64;
        let mut receiver = self;
        for hop in 0..MAX_HOPS {
            // An interface is asked again as its concrete type, which alone has the right tables.
            receiver = receiver.pointee(op)?;
            let (route, method) = receiver.ty.find_method(name)?;
            if hop == 0 {
                receiver.as_receiver(op)?;
            }
            if route.iter().len() == 0 {
                return Ok((receiver, method));
            }
            receiver = receiver.field_by_index(op, &mut route.iter())?;
        }
        Err(self.error(op, Cause::Plain(&"it embeds itself through an interface")))
    }

    /// The place that a `&T` or `&mut T` parameter borrows. As in Rust, a pointer lends its target,
    /// a `String` its `str` and a list its slice.
    fn lend(self, param: &'static Param) -> Result<Place<'a>, Error> {
        let (wanted, mut place) = (param.ty, self);
        loop {
            let is_dyn = matches!(wanted.shape, Shape::Interface(_));
            if place.ty == wanted || (is_dyn && place.ty.itab(wanted).is_some()) {
                return place.aligned(CALL).map(|_| place);
            }
            let whole = || place.slice(0, place.indexable(CALL)?.len());
            place = match place.ty.kind {
                Kind::Pointer | Kind::Interface => place.target(CALL)?,
                _ => whole().ok().filter(|whole| whole.ty == wanted),
            }
            .ok_or_else(|| Error::new(CALL, wanted, Cause::Given(self.ty)))?;
        }
    }
}

impl<'a> Callee<'a> {
    /// With `pack`, the last arguments of a variadic callee become its slice.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn call(
        self,
        mut args: impl ExactSizeIterator<Item = Arg<'a>>,
        pack: bool,
    ) -> Result<Owned<'a>, Error> {
        let Signature { params, result, variadic } = *self.signature;
        let packed = params.last().filter(|_| variadic && pack);
        let fixed = &params[..params.len() - usize::from(packed.is_some())];
        let arity = |given| self.place.error(CALL, Cause::Arguments(given, self.signature));
        let given = args.len();
        if given < fixed.len() || (given > fixed.len() && packed.is_none()) {
            return Err(arity(given));
        }

        let mut passed = [const { MaybeUninit::<Erased>::uninit() }; MAX_PARAMS];
        let mut temporaries = None;
        let mut bits = self.place.mark.bits();
        for (index, param) in fixed.iter().enumerate() {
            let place = match args.next().ok_or_else(|| arity(index))? {
                // The thunk reads a scalar where it lies.
                Arg::Ref(value) if is_ready(value.place(), param) => value.place(),
                arg => prepare(
                    arg,
                    param,
                    temporaries.get_or_insert_with(|| Temporaries::new(fixed.len())),
                )
                .map_err(|error| error.passing(param))?,
            };
            bits |= place.mark.bits() & marks::REDACTED;
            passed[index].write(place.erased());
        }
        if let Some(param) = packed {
            let buffer = pack_rest(&mut args, param).map_err(|error| error.passing(param))?;
            bits |= buffer.bits;
            passed[fixed.len()].write(Erased { ptr: buffer.run, ty: param.ty });
            temporaries.get_or_insert_default().packed = Some(buffer);
        }

        // SAFETY: T7: each argument has its parameter's type and access, and is `'static` wherever
        // the callee could keep it. The thunk takes the moved ones before anything can panic, so
        // only their memory is freed here. A result that borrows is marked so, and lives for `'a`.
        unsafe {
            let _moved = temporaries
                .as_mut()
                .map(|temporaries| Moved(core::mem::take(&mut temporaries.moved)));
            Owned::try_fill(result, |out| {
                let is_static =
                    (self.thunk)(self.place.erased(), passed.as_ptr().cast(), out.as_ptr());
                Ok(if is_static { bits } else { bits | marks::BORROWED })
            })
        }
    }
}

impl Temporaries<'_> {
    fn new(capacity: usize) -> Self {
        // Never grown, since the thunk is given addresses inside it.
        Temporaries { moved: Vec::with_capacity(capacity), packed: None }
    }
}

/// Arguments whose content now belongs to the callee.
struct Moved<'a>(Vec<Owned<'a>>);

impl Drop for Moved<'_> {
    fn drop(&mut self) {
        self.0.drain(..).for_each(|moved| drop(moved.release()));
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn is_ready(place: Place<'_>, param: &Param) -> bool {
    param.passing != Passing::Mut
        && place.ty.kind.is_scalar()
        && !place.mark.has(marks::PRIVATE | marks::UNALIGNED)
        && place.ty == param.ty
}

/// The place to pass. One for a by-value parameter is valid while `temporaries` keeps it.
fn prepare<'a>(
    arg: Arg<'a>,
    param: &'static Param,
    temporaries: &mut Temporaries<'a>,
) -> Result<Place<'a>, Error> {
    let refuse = |why| Err(Error::new(CALL, param.ty, Cause::Plain(why)));
    let (place, denied) = match (param.passing, arg) {
        (Passing::Value, arg) => {
            let owned = temporaries.moved.push_mut(owned(arg, param.ty)?);
            let Place { ptr, ty, mark, .. } = owned.place();
            // SAFETY: the caller uses the place only while the temporaries live and stay put.
            return Ok(unsafe { Place::new(ptr, ty, mark) });
        }
        (Passing::Ref, Arg::Ref(value)) => (value.place(), 0),
        (Passing::Ref, Arg::Mut(value)) => (value.into_value().place(), 0),
        (Passing::Mut, Arg::Mut(value)) => (value.into_place(), marks::READ_ONLY),
        (Passing::Mut, _) => return refuse(&"pass a `ValueMut`, with `call_with`"),
        (Passing::Ref, _) => {
            return refuse(&"the result could outlive an owned argument; pass its `value()`");
        }
    };
    let lent = place.lend(param)?;
    if denied != 0 && lent.ty.kind == Kind::Opaque && !lent.ty.is_sized() {
        return refuse(&"it can only be read");
    }
    // These have no lifetime. A list of the user's own may have one beside its elements.
    let by_kind = match lent.ty.shape {
        Shape::Slice { elem } | Shape::List(ListTable { elem, editor: ListEditor::Vec(_), .. }) => {
            elem.get().kind.is_basic()
        }
        _ => lent.ty.kind.is_basic(),
    };
    // A `dyn` parameter learns no more of a private type than the caller knew.
    let checked = if lent.ty == param.ty { lent } else { lent.as_named() };
    checked.deny(CALL, marks::PRIVATE | denied | if by_kind { 0 } else { marks::BORROWED })?;
    Ok(lent)
}

fn owned<'a>(arg: Arg<'a>, wanted: &'static crate::Type) -> Result<Owned<'a>, Error> {
    let value = match arg {
        Arg::Owned(owned) => return owned.check_fits(CALL, wanted, Mark::NONE).map(|()| owned),
        Arg::Ref(value) => value,
        Arg::Mut(value) => value.into_value(),
    };
    if value.ty() != wanted {
        return Err(Error::new(CALL, wanted, Cause::Given(value.ty())));
    }
    value.deep_copy()
}

fn pack_rest(
    args: &mut dyn Iterator<Item = Arg<'_>>,
    param: &'static Param,
) -> Result<Buffer, Error> {
    let elem = param.ty.elem()?;
    let mut buffer = Buffer::new(elem);
    for arg in args {
        buffer.push(CALL, owned(arg, elem)?)?;
    }
    Ok(buffer)
}
