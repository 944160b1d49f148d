//! Locks that have no poison. Each `try_` call gives an `Option` or a `Result`.

macro_rules! locks {
    ($($feature:literal $($module:ident)::* { $($lock:ident $is_exclusive:literal $read:ident $write:ident),* })*) => {$(
        #[cfg(feature = $feature)]
        const _: () = {
            use $($module)::* as module;
            const MODULE: &str = stringify!($($module)::*);
            $(
                impl<T> crate::CellContainer for module::$lock<T> {
                    type Content = T;
                    const IS_EXCLUSIVE: bool = $is_exclusive;

                    fn new(content: T) -> Self {
                        Self::new(content)
                    }

                    fn try_read(&self) -> Option<impl core::ops::Deref<Target = T>> {
                        self.$read().into_iter().next()
                    }

                    fn try_write(&self) -> Option<impl core::ops::DerefMut<Target = T>> {
                        self.$write().into_iter().next()
                    }

                    fn get_mut(&mut self) -> &mut T {
                        self.get_mut()
                    }
                }

                crate::container! {
                    unsafe impl[] (T: D) module::$lock<T> where [] = crate::Type::cell_of::<Self, D>(MODULE, stringify!($lock));
                }
            )*
        };
    )*};
}

locks! {
    "parking_lot" parking_lot { Mutex true try_lock try_lock, RwLock false try_read try_write }
    "tokio" tokio::sync { Mutex true try_lock try_lock, RwLock false try_read try_write }
}
