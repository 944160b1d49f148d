//! The rows of a struct's or an enum's table.

use std::cell::RefCell;

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

use crate::attributes::Attributes;
use crate::field_table::Context;
use crate::model::{Field, Item, Record};
use crate::pasted::Pasted;
use crate::row::{Row, bucket};

const INTEGERS: [&str; 12] =
    ["i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16", "u32", "u64", "u128", "usize"];

pub struct Tables<'a> {
    item: &'a Item<'a>,
    /// The type's name, then each variant's, then each field's.
    pub names: String,
    pub pasted: RefCell<Pasted>,
    /// The attributes that have notes: the type's own, then the rows with tags, then those with only
    /// a doc comment. Without the `docs` feature, the table ends before the last group.
    noted: Vec<&'a Attributes>,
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
            pasted: RefCell::default(),
            noted: noted(item),
            variants: Vec::new(),
            fields: Vec::new(),
        };
        if !own.has("opaque") {
            if item.is_enum {
                tables.add_variants();
            }
            item.records.iter().for_each(|record| tables.add_fields(record));
        }
        tables
    }

    /// Adds the names to the block, and chains their rows into a hash table.
    fn rows(&mut self, names: &[&str]) -> Vec<Row> {
        let (mut heads, mut nexts) = (vec![Row::END; names.len()], Vec::new());
        for (index, name) in names.iter().enumerate() {
            nexts.push(std::mem::replace(&mut heads[bucket(name.as_bytes(), names.len())], index));
        }
        let row = |((name, head), next): ((&&str, usize), usize)| {
            self.names += name;
            Row::new(self.names.len() - name.len(), name.len(), head, next)
        };
        names.iter().zip(heads).zip(nexts).map(row).collect()
    }

    fn finish_row(&self, row: Row, attrs: &Attributes, exported: bool) -> Literal {
        let has_notes = !(attrs.tags.is_empty() && attrs.docs.is_empty());
        let position = || self.noted.iter().position(|noted| std::ptr::eq(*noted, attrs));
        let number = has_notes.then(position).flatten().map_or(0, |position| position + 1);
        let marks = if exported { 0 } else { Row::UNEXPORTED }
            | if attrs.has("redact") { Row::REDACTED } else { 0 };
        Literal::u128_suffixed(row.with(number, marks, attrs.has("embed")).0)
    }

    fn add_variants(&mut self) {
        let (records, mut first_field) = (&self.item.records, 0);
        for (record, row) in records
            .iter()
            .zip(self.rows(&records.iter().map(|record| &*record.name).collect::<Vec<_>>()))
        {
            let (row, form) = (self.finish_row(row, &record.attrs, true), self.form(record));
            let [first, count] = [first_field, record.shown().count()].map(number);
            self.variants.push(quote!(__Variant { row: __Row(#row), first_field: #first, num_field: #count, form: #form }));
            first_field += record.shown().count();
        }
    }

    fn add_fields(&mut self, record: &Record<'_>) {
        let item = self.item;
        for (field, row) in record
            .shown()
            .zip(self.rows(&record.shown().map(|field| &*field.name).collect::<Vec<_>>()))
        {
            let Field { member, ty, exported, attrs, .. } = field;
            let (own_name, pasted) = (Some(&item.ident), Some(&self.pasted));
            let table = Context { generics: item.generics, own_name, attrs, pasted }.table(ty);
            let (core, ty) = (item.attrs.core(), self.pasted.borrow_mut().field(ty));
            let offset = if item.is_enum {
                quote!(0)
            } else {
                quote!(#core::__private::__offset_of!(Self, #member))
            };
            let row = self.finish_row(row, attrs, *exported);
            let field = quote!(__Field { ty: #table, offset: #offset, row: __Row(#row) });
            self.fields.push(match item.is_packed() {
                true => {
                    quote!(__packed(#field, __align_of::<Self>(), __Probe::<#ty>::COPY))
                }
                false => field,
            });
        }
    }

    /// The notes and the interfaces. `reflect-core` chooses whether doc comments are kept, since this
    /// crate's features are those of the host.
    pub fn extras(&self, itabs: &[TokenStream]) -> TokenStream {
        let core = self.item.attrs.core();
        let params = self.item.generics.type_params().map(|param| &param.ident);
        let arguments: Vec<_> = params.map(|param| quote!(__Probe::<#param>::LINK)).collect();
        let extras = |docs: bool| {
            let is_kept =
                |attrs: &&Attributes| !attrs.tags.is_empty() || (docs && !attrs.docs.is_empty());
            let len = self.noted.iter().rposition(is_kept).map_or(0, |last| last + 1);
            let notes = self.noted[..len].iter().map(|attrs| notes(attrs, docs.then_some(&core)));
            match len + itabs.len() + arguments.len() {
                0 => quote!(__None),
                _ => {
                    quote!(__Some(&__Extras { notes: &[#(#notes),*], itabs: &[#(#itabs),*], arguments: &[#(#arguments),*] }))
                }
            }
        };
        if self.noted.iter().all(|attrs| attrs.docs.is_empty()) {
            return extras(false);
        }
        let (with, without) = (extras(true), extras(false));
        quote!(#core::__private::__if_docs!({ #with } { #without }))
    }

    fn form(&self, record: &Record<'_>) -> TokenStream {
        let (style, skips, buildable) =
            (record.style, record.skips(), record.is_buildable(self.item));
        quote!(__Form { style: #style, skips: #skips, buildable: #buildable })
    }

    pub fn body(&self) -> TokenStream {
        let Tables { item, variants, fields, .. } = self;
        if item.attrs.has("opaque") {
            return quote!(__Body::Opaque);
        }
        if !item.is_enum {
            let form = self.form(&item.records[0]);
            let needs_glue =
                if item.is_packed() { quote!(true) } else { quote!(__Probe::<Self>::DROP) };
            return quote!(__Body::Struct(&[#(#fields),*], #form, #needs_glue));
        }
        let (discriminants, locate, build) = (self.discriminants(), self.locate(), self.build());
        let is_default = |record: &Record<'_>| record.attrs.is_default && record.fields.is_empty();
        let default = match item.records.iter().position(is_default).map(number) {
            Some(index) => quote!(__Some(#index)),
            None => quote!(__None),
        };
        quote! {
            __Body::Enum(&__EnumTable {
                variants: &[#(#variants),*], fields: &[#(#fields),*], #discriminants, default: #default, locate: #locate, build: #build,
            })
        }
    }

    fn discriminants(&self) -> TokenStream {
        let repr =
            self.item.attrs.repr.iter().find(|repr| INTEGERS.iter().any(|name| repr == name));
        if repr.is_none() && self.item.all_fields().next().is_some() {
            return quote!(discriminants: __None, unsigned: false);
        }
        let repr = repr.cloned().unwrap_or_else(|| format_ident!("isize"));
        let written = self.item.records.iter().enumerate().filter_map(|(index, record)| {
            let value = record.discriminant?;
            Some(quote!((#index, const { let __value @ _: ::core::primitive::#repr = #value; __value as _ })))
        });
        let unsigned = repr == "u128";
        quote!(discriminants: __Some(&[#(#written),*]), unsigned: #unsigned)
    }

    fn locate(&self) -> TokenStream {
        let arms = self.item.records.iter().enumerate().map(|(index, record)| {
            let (path, index) = (&record.path, number(index));
            let members = record.shown().map(|field| &field.member);
            let types = record.shown().map(|field| self.pasted.borrow_mut().field(field.ty));
            let bindings: Vec<_> = (0..record.shown().count()).map(|position| format_ident!("__{position}")).collect();
            if bindings.is_empty() {
                return quote!(#path { .. } => #index,);
            }
            // The typed `let` refuses a field that an attribute macro has changed since we saw it.
            let positions = (0..bindings.len()).map(number);
            quote! {
                #path { #(#members: ref #bindings,)* .. } => {
                    match __index {
                        #(#positions => { let __field @ _: *const #types = #bindings; __found = __field as _ })*
                        _ => {}
                    }
                    #index
                }
            }
        });
        if self.item.records.is_empty() {
            return quote!(|__this @ _, _| match *(__this as *const Self) {});
        }
        quote!(|__this @ _, __index @ _| {
            let mut __found = __this;
            let __variant @ _ = match *(__this as *const Self) { #(#arms)* };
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
        quote!(|__variant @ _, __parts @ _, __out @ _| (__out as *mut Self).write(match __variant { #(#arms)* _ => __unbuildable() }))
    }
}

fn noted<'a>(item: &'a Item<'a>) -> Vec<&'a Attributes> {
    let variants = item.records.iter().map(|record| &record.attrs);
    let fields = item.records.iter().flat_map(Record::shown).map(|field| &field.attrs);
    let mut rows: Vec<_> = variants.chain(fields).filter(|_| !item.attrs.has("opaque")).collect();
    rows.retain(|attrs| !(attrs.tags.is_empty() && attrs.docs.is_empty()));
    rows.sort_by_key(|attrs| attrs.tags.is_empty());
    rows.insert(0, &item.attrs);
    rows
}

/// With the doc comment, if there is the path to `reflect_core`.
fn notes(attrs: &Attributes, core: Option<&TokenStream>) -> TokenStream {
    let tags = attrs.tags.iter().map(|(key, value)| quote!((#key, #value)));
    let doc = match &attrs.docs[..] {
        [first, rest @ ..] if core.is_some() => {
            quote!(#core::__private::__concat!(#first #(, "\n", #rest)*))
        }
        _ => quote!(""),
    };
    quote!(__Notes { tags: &[#(#tags),*], doc: #doc })
}
