//! Fitting what a caller gives to a signature's parameters.

use crate::error::{Cause, Error, ErrorKind, Op};
use crate::ptr::{Argument, Buffer, Callee, Mut, Owned};
use crate::table::{Kind, Mark, Param, Passing, Shape, Signature, Type};
use crate::value::{MAX_HOPS, Value, ValueMut};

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

impl<'a, A> Callee<'a, A> {
    #[inline]
    pub(super) fn call_values(self, args: &[Value<'a>], pack: bool) -> Result<Owned<'a>, Error> {
        self.call_with_scalars(args.iter().map(|arg| arg.0), |callee| {
            callee.call_with(&mut args.iter().map(|&arg| Arg::Ref(arg)), pack)
        })
    }

    /// With `pack`, the last arguments of a variadic callee become its slice.
    #[inline(never)]
    pub(super) fn call_with(
        self,
        mut args: &mut dyn ExactSizeIterator<Item = Arg<'a>>,
        pack: bool,
    ) -> Result<Owned<'a>, Error> {
        let (signature, site, given) = (self.signature(), self.receiver().site(), args.len());
        let Signature { params, variadic, .. } = *signature;
        let packed = params.last().filter(|_| variadic && pack);
        let fixed = params.len() - usize::from(packed.is_some());
        let arity = || site.error(CALL, Cause::Arguments(given, signature));
        if given < fixed || (given > fixed && packed.is_none()) {
            return Err(arity());
        }
        self.call(&mut |param| {
            if packed.is_some_and(|packed| core::ptr::eq(packed, param)) {
                return pack_rest(&mut args, param).map_err(|error| error.passing(param));
            }
            match args.next().ok_or_else(arity)? {
                Arg::Ref(value) if value.0.is_scalar_for(param) => {
                    Ok(Argument::Lent(value.0.into_mut()))
                }
                arg => prepare(arg, param).map_err(|error| error.passing(param)),
            }
        })
    }
}

fn prepare<'a>(arg: Arg<'a>, param: &'static Param) -> Result<Argument<'a>, Error> {
    let place = match (param.passing, arg) {
        (Passing::Value, arg) => return owned(arg, param.ty).map(Argument::Moved),
        (Passing::Ref, Arg::Owned(owned)) => return Ok(Argument::Moved(owned)),
        (Passing::Ref, Arg::Ref(value)) => value.0.into_mut(),
        (Passing::Ref, Arg::Mut(value)) => value.into_value().0.into_mut(),
        (Passing::Mut, Arg::Mut(value)) => value.0,
        (Passing::Mut, _) => {
            let why = "pass a `ValueMut`, with `call_with`";
            return Err(param.ty.error(CALL, Cause::Other(ErrorKind::WrongPassing, why)));
        }
    };
    lend(place, param.ty).map(Argument::Lent)
}

/// The place that a `&T` or `&mut T` parameter borrows. As in Rust, a pointer lends its target, a
/// `String` its `str` and a list its slice.
fn lend<'a>(mut place: Mut<'a>, wanted: &'static Type) -> Result<Mut<'a>, Error> {
    let mismatch = wanted.error(CALL, Cause::Given(place.ty()));
    for _ in 0..MAX_HOPS {
        let is_dyn = matches!(wanted.shape, Shape::Interface(_));
        if place.ty() == wanted || (is_dyn && place.ty().itab(wanted).is_some()) {
            return Ok(place);
        } else if !matches!(place.ty().kind(), Kind::Pointer | Kind::Interface) {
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
