//! The locks of parking_lot and tokio, which are never poisoned. Their `try_` methods return an
//! `Option` or a `Result`, and `into_iter().next()` accepts both.

macro_rules! locks {
    ($($module:ident)::* { $($lock:ident $is_exclusive:literal $read:ident $write:ident $(waits $read_for:ident $write_for:ident)?),* }) => {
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

                    $(
                        fn try_read_for(&self, timeout: core::time::Duration) -> Option<impl core::ops::Deref<Target = T>> {
                            if timeout.is_zero() { self.$read() } else { self.$read_for(timeout) }
                        }

                        fn try_write_for(&self, timeout: core::time::Duration) -> Option<impl core::ops::DerefMut<Target = T>> {
                            if timeout.is_zero() { self.$write() } else { self.$write_for(timeout) }
                        }
                    )?
                }

                crate::container! {
                    unsafe impl[] (T: D) module::$lock<T> where [] = crate::Type::cell_of::<Self, D>(MODULE, stringify!($lock));
                }
            )*
        };
    };
}

const _: () = {
    crate::impls::each_version!(parking_lot, {
        locks!(parking_lot {
            Mutex true try_lock try_lock waits try_lock_for try_lock_for,
            RwLock false try_read try_write waits try_read_for try_write_for
        });
    });
};
#[cfg(feature = "tokio")]
locks!(tokio::sync { Mutex true try_lock try_lock, RwLock false try_read try_write });
