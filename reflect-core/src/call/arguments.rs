//! Matching a caller's arguments to the parameters of a signature, by borrowing, copying or moving
//! each argument.

use alloc::vec::Vec;

use crate::error::{Cause, Error, ErrorKind, Op};
use crate::ptr::{Argument, Buffer, Callee, Mut, Owned};
use crate::table::{Kind, Mark, Param, Passing, Shape, Signature, Type};
use crate::value::{MAX_HOPS, Value, ValueMut};

const CALL: Op = &"call";

/// An argument for [`BoundMethod::call_with`](crate::BoundMethod::call_with) and the other
/// `call_with` methods.
#[derive(Debug)]
pub enum Arg<'a> {
    /// For a `&T` parameter, or a `T` that can be copied by [`Value::deep_copy`].
    Ref(Value<'a>),
    /// For a `&mut T` parameter.
    Mut(ValueMut<'a>),
    /// For a `T` parameter. A `&T` or `&mut T` parameter can also borrow it, provided that the
    /// function's result borrows nothing.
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

impl<'a, A> Callee<'a, A> {
    #[inline]
    pub(super) fn call_values(self, args: &[Value<'a>], pack: bool) -> Result<Owned<'a>, Error> {
        self.call_with_scalars(args.iter().map(|arg| arg.0), |callee| {
            callee.call_borrowing(None, &mut args.iter().map(|&arg| Arg::Ref(arg)), pack)
        })
    }

    /// Makes the call. A reference parameter may borrow an owned argument only if the result
    /// borrows nothing, because that argument is dropped when this function returns.
    pub(super) fn call_with(
        self,
        receiver: Option<Owned<'a>>,
        args: &mut dyn ExactSizeIterator<Item = Arg<'a>>,
    ) -> Result<Owned<'a>, Error> {
        let Signature { params, variadic, borrows_nothing, .. } = *self.signature();
        let fixed = &params[..params.len() - usize::from(variadic)];
        if fixed.iter().all(|param| param.passing == Passing::Value) || !borrows_nothing() {
            return self.call_borrowing(receiver, args, true);
        }
        let mut kept: Vec<_> = args.map(Some).collect();
        let pass = |(index, slot): (usize, _)| match (fixed.get(index).map(Param::passing), slot) {
            (Some(Passing::Ref | Passing::Mut), &mut Some(Arg::Owned(ref mut owned))) => {
                Arg::Mut(owned.value_mut())
            }
            (_, slot) => Option::take(slot).expect("each is taken once"),
        };
        let result =
            self.call_borrowing(receiver, &mut kept.iter_mut().enumerate().map(pass), true)?;
        Ok(result.into_static().expect("the result borrows nothing"))
    }

    /// Checks the arguments and makes the call. If `pack` is true, the trailing arguments of a
    /// variadic function are collected into its slice. If the method takes `self` by value and
    /// `receiver` is `None`, the method gets a deep copy of the value that it was found on.
    #[inline(never)]
    fn call_borrowing(
        self,
        receiver: Option<Owned<'a>>,
        mut args: &mut dyn ExactSizeIterator<Item = Arg<'a>>,
        pack: bool,
    ) -> Result<Owned<'a>, Error> {
        let (signature, site, given) = (self.signature(), self.site(), args.len());
        let Signature { params, variadic, .. } = *signature;
        let packed = params.last().filter(|_| variadic && pack);
        let fixed = params.len() - usize::from(packed.is_some());
        let arity = || site.error(CALL, Cause::Arguments(given, signature));
        if given < fixed || (given > fixed && packed.is_none()) {
            return Err(arity());
        }
        let copy = |value| {
            let why = "the method takes `self` by value, and the value cannot be copied; use `Owned::call_by_value`";
            Value(value).deep_copy().map_err(|_| site.refuse(CALL, ErrorKind::NotCopyable, why))
        };
        let receiver = self.receiver_to_copy().map(copy).transpose()?.or(receiver);
        self.call(receiver, &mut |param| {
            if packed.is_some_and(|packed| core::ptr::eq(packed, param)) {
                return pack_rest(&mut args, param).map_err(|error| error.passing(param));
            }
            match args.next().ok_or_else(arity)? {
                Arg::Ref(value) if value.0.is_scalar_for(param) => {
                    Ok(Argument::Borrowed(value.0.into_mut()))
                }
                arg => prepare(arg, param).map_err(|error| error.passing(param)),
            }
        })
    }
}

fn prepare<'a>(arg: Arg<'a>, param: &'static Param) -> Result<Argument<'a>, Error> {
    let place = match (param.passing, arg) {
        (Passing::Value, arg) => return owned(arg, param.ty).map(Argument::Moved),
        (_, Arg::Owned(owned)) => return Ok(Argument::Moved(owned)),
        (Passing::Ref, Arg::Ref(value)) => value.0.into_mut(),
        (Passing::Ref, Arg::Mut(value)) => value.into_value().0.into_mut(),
        (Passing::Mut, Arg::Mut(value)) => value.0,
        (Passing::Mut, Arg::Ref(none)) if param.is_optional && none.is_nil().unwrap_or(false) => {
            none.0.into_mut()
        }
        (Passing::Mut, _) => {
            let why = "pass a `ValueMut`, with `call_with`";
            return Err(param.ty.error(CALL, Cause::Other(ErrorKind::WrongPassing, why)));
        }
    };
    let place = match place.ty().kind() {
        Kind::Option if param.is_optional && place.as_ref().target(CALL)?.is_none() => {
            return Ok(Argument::Absent(place.into_ref()));
        }
        Kind::Option if param.is_optional => place.elem(CALL)?,
        _ => place,
    };
    coerce(place, param.ty).map(Argument::Borrowed)
}

/// Finds the place that a `&T` or `&mut T` parameter should borrow. Like Rust's coercions, this
/// turns a pointer into its target, a `String` into a `str`, a `PathBuf` or a string into a `Path`,
/// and a list into a slice.
fn coerce<'a>(mut place: Mut<'a>, wanted: &'static Type) -> Result<Mut<'a>, Error> {
    let mismatch = wanted.error(CALL, Cause::Given(place.ty()));
    for _ in 0..MAX_HOPS {
        let is_dyn = matches!(wanted.shape, Shape::Interface(_));
        if place.ty() == wanted || (is_dyn && place.ty().itab(wanted).is_some()) {
            return Ok(place);
        }
        #[cfg(feature = "std")]
        if wanted.is::<std::path::Path>()
            && place.ty().kind() != Kind::Pointer
            && place.ty().kind() != Kind::Interface
        {
            return place.into_ref().as_path(CALL).map(|path| path.into_mut()).ok_or(mismatch);
        }
        if !matches!(place.ty().kind(), Kind::Pointer | Kind::Interface) {
            let len = place.as_ref().indexable(CALL).map_or(0, |list| list.len());
            return place.slice(0, len).ok().filter(|whole| whole.ty() == wanted).ok_or(mismatch);
        }
        place = place.elem(CALL)?;
    }
    Err(mismatch)
}

fn owned<'a>(arg: Arg<'a>, wanted: &'static Type) -> Result<Owned<'a>, Error> {
    let value = match arg {
        Arg::Owned(owned) => return owned.check_fits(CALL, wanted, Mark::NONE).map(|()| owned),
        Arg::Ref(value) => value,
        Arg::Mut(value) => value.into_value(),
    };
    if value.ty() != wanted {
        return Err(wanted.error(CALL, Cause::Given(value.ty())));
    }
    value.deep_copy()
}

fn pack_rest<'a>(
    args: &mut dyn Iterator<Item = Arg<'_>>,
    param: &'static Param,
) -> Result<Argument<'a>, Error> {
    let elem = param.ty.elem()?;
    let mut buffer = Buffer::new(elem, 0);
    for arg in args {
        buffer.push(CALL, owned(arg, elem)?)?;
    }
    Ok(Argument::Packed(buffer))
}
