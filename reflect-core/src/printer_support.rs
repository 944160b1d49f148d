//! Items that are public only so that `reflect-fmt` can use them. None of this is stable API.

use crate::table::Type;
use crate::value::Value;

pub use crate::compare::RuleError;
pub use crate::ptr::{Guards, ShortText, Sides, TextBuffer};

/// Declares a trait that gives printers some of a type's private methods, under the same names.
macro_rules! expose {
    ($name:ident for $ty:ty: $($method:ident),*) => {
        #[doc = concat!("The questions that printers ask a `", stringify!($ty), "`.")]
        pub trait $name {
            $(#[doc = "See the private method of the same name."] fn $method(&self) -> bool;)*
        }

        impl $name for $ty {
            $(#[inline(always)] fn $method(&self) -> bool { <$ty>::$method(self) })*
        }
    };
}

expose!(PrintedType for Type: can_be_poisoned, format_masks, has_trusted_debug, has_trusted_display, is_dynamic, is_formatted);
expose!(PrintedValue for Value<'_>: has_own_debug, is_hidden, is_marked_redact, is_masked);
