//! An attribute macro that changes a struct after a derive has seen it.

use proc_macro::TokenStream;

/// Replaces the item with the attribute's arguments.
#[proc_macro_attribute]
pub fn into(replacement: TokenStream, _item: TokenStream) -> TokenStream {
    replacement
}
