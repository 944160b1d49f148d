//! Collects compile errors, so that they are all reported together.

use std::fmt::Display;

use proc_macro2::TokenStream;
use quote::ToTokens;

#[derive(Default)]
pub struct Errors(TokenStream);

impl Errors {
    pub fn add(&mut self, culprit: impl ToTokens, message: impl Display) {
        self.keep(Err(syn::Error::new_spanned(culprit, message)));
    }

    pub fn keep(&mut self, result: syn::Result<()>) {
        if let Err(error) = result {
            self.0.extend(error.into_compile_error());
        }
    }

    pub fn finish(self) -> Result<(), TokenStream> {
        if self.0.is_empty() { Ok(()) } else { Err(self.0) }
    }
}
