//! Closures that are made at run time.

use alloc::boxed::Box;
use core::marker::PhantomData;

use super::{Builder, MAX_PARAMS, Owned, Place, Ref};
use crate::error::{Error, ErrorKind, Op};
use crate::table::{Addr, Erased, FuncTable, Mark, Shape, marks};
use crate::value::Value;

/// Claims `Send` and `Sync` for any closure body. The callers of [`Builder::closure`] guarantee
/// that a body only goes into a `Send` or `Sync` closure type if it really is both.
struct Trusted<F>(F);

// SAFETY: the wrapper can reach another thread only if the body is `Send` and `Sync`; see above.
unsafe impl<F> Send for Trusted<F> {}
// SAFETY: as for `Send`.
unsafe impl<F> Sync for Trusted<F> {}

impl Builder {
    /// Builds a `Box`, an `Rc` or an `Arc` of `dyn Fn` that passes its arguments to `body`, like
    /// Go's `MakeFunc`. The body can only read the arguments, even those that are passed as
    /// `&mut T`.
    ///
    /// ```
    /// use reflect_core::{Builder, Owned};
    ///
    /// type Handler = Box<dyn Fn(&str) -> usize + Send + Sync>;
    ///
    /// let made = Builder::of::<Handler>()
    ///     .make_func(|arguments| Owned::new(arguments[0].len().unwrap()))?;
    /// assert_eq!(made.take::<Handler>()?("four"), 4);
    /// # Ok::<(), reflect_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`ErrorKind::WrongKind`] if the type is not such a closure. That includes function pointers,
    /// which cannot store a body.
    ///
    /// # Panics
    /// The closure panics if the value that `body` returns does not have the signature's result
    /// type.
    pub fn make_func(
        self,
        body: impl Fn(&[Value<'_>]) -> Owned<'static> + Send + Sync + 'static,
    ) -> Result<Owned<'static>, Error> {
        // SAFETY: the body is `Send` and `Sync`.
        self.closure_table(&"make_func").map(|table| unsafe { self.closure(table, body) })
    }

    /// Like [`make_func`](Self::make_func), for a body that must stay on its thread, such as one
    /// that holds an `Rc`.
    ///
    /// # Errors
    /// [`ErrorKind::WrongKind`] if the type is not a closure, and [`ErrorKind::NotBuildable`] if it
    /// is `Send` or `Sync`.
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
    /// `table` must belong to this builder's type. If that type is `Send` or `Sync`, `body` must be
    /// both.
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
                // The arguments are live during the call. A builder's type is `'static`, so its
                // parameter types are too. Only the concrete type behind a `dyn` reference may
                // borrow.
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
            // SAFETY: `out` is uninitialized memory for the result type. The value has that type,
            // and is released.
            unsafe { result.release().addr().copy_to_nonoverlapping(out, signature.result.size()) }
        };
        let make = table.make.expect("the type is a closure");
        // SAFETY: `run` takes this signature's arguments and writes its result, or panics.
        unsafe { self.fill(0, |to| make(Box::new(run), to)) }
    }
}
