//! The rows of a struct's or an enum's table.

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

use crate::attributes::Attributes;
use crate::field_table::Context;
use crate::model::{Field, Item, Record};

const INTEGERS: [&str; 12] =
    ["i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16", "u32", "u64", "u128", "usize"];

pub struct Tables<'a> {
    item: &'a Item<'a>,
    /// The type's name, then each variant's, then each field's.
    pub names: String,
    /// Empty, or the type's own notes and then those that rows refer to.
    pub notes: Vec<TokenStream>,
    variants: Vec<TokenStream>,
    fields: Vec<TokenStream>,
}

fn number(value: usize) -> Literal {
    Literal::usize_unsuffixed(value)
}

impl<'a> Tables<'a> {
    pub fn new(item: &'a Item<'a>) -> Tables<'a> {
        let own = &item.attrs;
        let mut tables = Tables {
            item,
            names: item.name(),
            notes: vec![notes(own)],
            variants: Vec::new(),
            fields: Vec::new(),
        };
        if !own.has("opaque") {
            let mut first_field = 0;
            for record in item.records.iter().filter(|_| item.is_enum) {
                tables.add_variant(record, first_field);
                first_field += record.shown().count();
            }
            item.records.iter().flat_map(Record::shown).for_each(|field| tables.add_field(field));
        }
        if tables.notes.len() == 1
            && own.tags.is_empty()
            && own.docs.is_empty()
            && own.implements.is_empty()
        {
            tables.notes.clear();
        }
        tables
    }

    /// The number that a row refers to its notes by, or zero.
    fn add_notes(&mut self, attrs: &Attributes) -> usize {
        if attrs.tags.is_empty() && attrs.docs.is_empty() {
            return 0;
        }
        self.notes.push(notes(attrs));
        self.notes.len()
    }

    fn add_variant(&mut self, record: &Record<'_>, first_field: usize) {
        self.names += &record.name;
        let [name_len, first_field, count, notes] =
            [record.name.len(), first_field, record.shown().count(), self.add_notes(&record.attrs)]
                .map(number);
        let form = self.form(record);
        self.variants.push(quote!(__variant(#name_len, #first_field, #count, #form, #notes)));
    }

    fn add_field(&mut self, field: &Field<'_>) {
        self.names += &field.name;
        let Field { member, ty, exported, attrs, .. } = field;
        let table =
            Context { generics: self.item.generics, own_name: Some(&self.item.ident), attrs }
                .table(ty);
        let offset = if self.item.is_enum {
            quote!(0)
        } else {
            quote!(::core::mem::offset_of!(Self, #member))
        };
        let name_len = number(field.name.len());
        let mut row = quote!(__field(#table, #offset, #name_len, #exported));

        let (redact, embed, notes) =
            (attrs.has("redact"), attrs.has("embed"), self.add_notes(attrs));
        if redact || embed || notes > 0 || self.item.is_packed() {
            let copy =
                if self.item.is_packed() { quote!(__Probe::<#ty>::COPY) } else { quote!(false) };
            let notes = number(notes);
            row.extend(quote!(.attributed(#redact, #embed, #copy, #notes)));
        }
        self.fields.push(row);
    }

    fn form(&self, record: &Record<'_>) -> TokenStream {
        let (style, skips, buildable) =
            (record.style, record.skips(), record.is_buildable(self.item));
        quote!(__Form { style: #style, skips: #skips, buildable: #buildable })
    }

    pub fn table(&self, header: TokenStream) -> TokenStream {
        let Tables { item, names, variants, fields, .. } = self;
        let name_len = number(item.name().len());
        if item.attrs.has("opaque") {
            return quote!(__opaque_type::<Self>(#header));
        }
        if !item.is_enum {
            let form = self.form(&item.records[0]);
            return quote!(__struct::<Self>(#header, &__rows(#names, #name_len, ::core::mem::align_of::<Self>(), [#(#fields),*]), #form));
        }
        let (discriminants, locate, build) = (self.discriminants(), self.locate(), self.build());
        quote! {
            __enum::<Self>(#header, &__enum_table(
                &__enum_rows(#names, #name_len, [#(#variants),*], [#(#fields),*]),
                #discriminants,
                #locate,
                #build,
            ))
        }
    }

    fn discriminants(&self) -> TokenStream {
        let repr =
            self.item.attrs.repr.iter().find(|repr| INTEGERS.iter().any(|name| repr == name));
        if repr.is_none() && self.item.all_fields().next().is_some() {
            return quote!(__None, false);
        }
        let repr = repr.cloned().unwrap_or_else(|| format_ident!("isize"));
        let written = self.item.records.iter().enumerate().filter_map(|(index, record)| {
            let value = record.discriminant?;
            Some(quote!((#index, const { let __value: ::core::primitive::#repr = #value; __value as _ })))
        });
        let unsigned = repr == "u128";
        quote!(__Some(&[#(#written),*]), #unsigned)
    }

    fn locate(&self) -> TokenStream {
        let arms = self.item.records.iter().enumerate().map(|(index, record)| {
            let (path, index) = (&record.path, number(index));
            let members = record.shown().map(|field| &field.member);
            let types = record.shown().map(|field| field.ty);
            let bindings: Vec<_> = (0..record.shown().count()).map(|position| format_ident!("__{position}")).collect();
            if bindings.is_empty() {
                return quote!(#path { .. } => #index,);
            }
            // The typed `let` refuses a field that an attribute macro has changed since we saw it.
            let positions = (0..bindings.len()).map(number);
            quote! {
                #path { #(#members: ref #bindings,)* .. } => {
                    match __index {
                        #(#positions => { let __field: *const #types = #bindings; __found = __field as _ })*
                        _ => {}
                    }
                    #index
                }
            }
        });
        if self.item.records.is_empty() {
            return quote!(|__this, _| match *(__this as *const Self) {});
        }
        quote!(|__this, __index| {
            let mut __found = __this;
            let __variant = match *(__this as *const Self) { #(#arms)* };
            (__variant, __found)
        })
    }

    fn build(&self) -> TokenStream {
        let buildable = self
            .item
            .records
            .iter()
            .enumerate()
            .filter(|(_, record)| record.is_buildable(self.item));
        let arm = buildable.map(|(index, record)| {
            let (path, index) = (&record.path, number(index));
            let members = record.fields.iter().map(|field| &field.member);
            let positions = (0..record.fields.len()).map(number);
            quote!(#index => #path { #(#members: __part(__parts, #positions)),* },)
        });
        let arms: Vec<_> = arm.collect();
        if arms.is_empty() {
            return quote!(|_, _, _| __unbuildable());
        }
        quote!(|__variant, __parts, __out| (__out as *mut Self).write(match __variant { #(#arms)* _ => __unbuildable() }))
    }
}

fn notes(attrs: &Attributes) -> TokenStream {
    let tags = attrs.tags.iter().map(|(key, value)| quote!((#key, #value)));
    let doc = match &attrs.docs[..] {
        [] => quote!(""),
        [first, rest @ ..] => quote!(::core::concat!(#first #(, "\n", #rest)*)),
    };
    quote!(__Notes { tags: &[#(#tags),*], doc: #doc })
}
