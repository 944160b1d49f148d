//! Hidden placeholder setters on [`Value`]. Calling one fails to compile, with a message that tells
//! the user to use a `ValueMut`.

use super::Value;
use crate::error::Error;

/// Implemented for nothing.
#[diagnostic::on_unimplemented(
    message = "a `Value` only reads, so it has no setters",
    label = "this needs a `ValueMut`",
    note = "start from `value_of_mut(&mut x)` in place of `value_of(&x)`"
)]
/// No type implements this trait, so every call of a placeholder reports the message below.
pub trait SetThroughValue {
    fn never(self) -> Result<(), Error>;
}

macro_rules! stand_ins {
    ($($setter:ident)*) => {
        #[doc(hidden)]
        impl Value<'_> {$(
            pub fn $setter(self, content: impl SetThroughValue) -> Result<(), Error> {
                content.never()
            }
        )*}
    };
}

stand_ins!(set set_bool set_int set_uint set_float set_string set_value);
