//! Closures that are made at run time.

use alloc::boxed::Box;
use core::marker::PhantomData;

use super::{Builder, MAX_PARAMS, Owned, Place, Ref};
use crate::error::{Error, ErrorKind, Op};
use crate::table::{Addr, Erased, FuncTable, Mark, Shape, marks};
use crate::value::Value;

/// A body that may not be `Send` or `Sync`. It goes into a closure that is either only if it is both.
struct Trusted<F>(F);

// SAFETY: see the type.
unsafe impl<F> Send for Trusted<F> {}
// SAFETY: see the type.
unsafe impl<F> Sync for Trusted<F> {}

impl Builder {
    /// Go's `MakeFunc`: a `Box`, an `Rc` or an `Arc` of `dyn Fn` that passes its arguments to `body`.
    /// The body can only read them, even one that is passed as `&mut T`.
    ///
    /// ```
    /// use reflect_core::{Builder, Owned};
    ///
    /// type Handler = Box<dyn Fn(&str) -> usize + Send + Sync>;
    ///
    /// let made = Builder::of::<Handler>().make_func(|arguments| Owned::new(arguments[0].len().unwrap()))?;
    /// assert_eq!(made.take::<Handler>()?("four"), 4);
    /// # Ok::<(), reflect_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`ErrorKind::WrongKind`] if the type is no closure. A function pointer has no room for the body.
    ///
    /// # Panics
    /// The closure panics if `body` returns a value of another type than the signature's result.
    pub fn make_func(
        self,
        body: impl Fn(&[Value<'_>]) -> Owned<'static> + Send + Sync + 'static,
    ) -> Result<Owned<'static>, Error> {
        // SAFETY: the body is `Send` and `Sync`.
        self.closure_table(&"make_func").map(|table| unsafe { self.closure(table, body) })
    }

    /// Like [`make_func`](Self::make_func), for a body that must stay on its thread, such as one that holds an `Rc`.
    ///
    /// # Errors
    /// Also [`ErrorKind::NotBuildable`] if the closure's type is `Send` or `Sync`.
    pub fn make_local_func(
        self,
        body: impl Fn(&[Value<'_>]) -> Owned<'static> + 'static,
    ) -> Result<Owned<'static>, Error> {
        let op = &"make_local_func";
        let table = self.closure_table(op)?;
        if table.crosses_threads {
            return Err(self.site().refuse(
                op,
                ErrorKind::NotBuildable,
                "it may move to another thread; use `make_func`",
            ));
        }
        // SAFETY: the closure is neither `Send` nor `Sync`.
        Ok(unsafe { self.closure(table, body) })
    }

    fn closure_table(self, op: Op) -> Result<&'static FuncTable, Error> {
        match self.ty.shape {
            Shape::Func(table) if table.make.is_some() => Ok(table),
            _ => Err(self.site().wrong_kind(op, "a `Box`, an `Rc` or an `Arc` of `dyn Fn`")),
        }
    }

    /// # Safety
    /// The table is this type's. If the type is `Send` or `Sync`, the body is both.
    unsafe fn closure(
        self,
        table: &'static FuncTable,
        body: impl Fn(&[Value<'_>]) -> Owned<'static> + 'static,
    ) -> Owned<'static> {
        let (signature, body) = ((table.signature)(), Trusted(body));
        let run = move |passed: &[Erased], out: Addr| {
            let (body, mut arguments) = (&body, [Value(Ref::new(&())); MAX_PARAMS]);
            for ((argument, &Erased { ptr, ty }), param) in
                arguments.iter_mut().zip(passed).zip(signature.params)
            {
                // The arguments are live during the call. A builder's type is `'static`, and so are theirs,
                // but for the concrete type behind a `dyn` reference.
                let mark = match param.ty.shape {
                    Shape::Interface(_) => Mark::root(marks::SHARED | marks::BORROWED).unnamed(ty),
                    _ => Mark::root(marks::SHARED),
                };
                argument.0 = Place { addr: ptr.addr, len: ptr.len, ty, mark, life: PhantomData };
            }
            let result = body.0(&arguments[..passed.len()]);
            if let Err(error) = result.check_fits(&"make_func", signature.result, Mark::NONE) {
                panic!("the body returned the wrong result: {error}");
            }
            // SAFETY: `out` is room for the result's type, and the value has that type and is released.
            unsafe { result.release().addr().copy_to_nonoverlapping(out, signature.result.size()) }
        };
        let make = table.make.expect("the type is a closure");
        // SAFETY: `run` takes this signature's arguments and writes its result, or panics.
        unsafe { self.fill(0, |to| make(Box::new(run), to)) }
    }
}
