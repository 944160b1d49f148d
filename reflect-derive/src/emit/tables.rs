//! Generates the body of a table: a row for each field and variant and, for an enum, the functions
//! that inspect and build its variants.
//!
//! A row's *marks* are flag bits, such as unexported or redacted. Its *notes* are its tags and its
//! doc comment.

use std::cell::RefCell;

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

use crate::emit::field_table::{Context, Role};
use crate::emit::pasted::{Pasted, spelling};
use crate::parse::attributes::Attributes;
use crate::parse::model::{Field, Item, Record, Style};
use crate::syntax::code;

const INTEGERS: [&str; 12] =
    ["i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16", "u32", "u64", "u128", "usize"];

/// How many fields one call of `locate` finds. A value above `reflect-core`'s would not compile.
const WINDOW: usize = 4;

pub struct Tables<'a> {
    item: &'a Item<'a>,
    /// The type's name, then each variant's, then each field's.
    pub names: RefCell<String>,
    pub pasted: RefCell<Pasted>,
    locals: RefCell<(Vec<Option<String>>, TokenStream)>,
    /// The attributes whose notes go in the table: the type's own, then those of rows with tags,
    /// then those of rows with only a doc comment. The last group is omitted without the `docs`
    /// feature.
    noted: Vec<&'a Attributes>,
}

/// Returns source text that joins the enabled flags with `|`.
pub fn any_of(bits: &[(bool, &str)]) -> String {
    let names: Vec<_> = bits.iter().filter(|bit| bit.0).map(|bit| bit.1).collect();
    if names.is_empty() { "0".into() } else { names.join(" | ") }
}

fn number(value: usize) -> Literal {
    Literal::usize_unsuffixed(value)
}

impl<'a> Tables<'a> {
    pub fn new(item: &'a Item<'a>) -> Tables<'a> {
        Tables {
            item,
            names: RefCell::new(item.name()),
            pasted: RefCell::default(),
            locals: RefCell::default(),
            noted: noted(item),
        }
    }

    /// Takes the name, attributes and marks of each row, and returns the rows as source text.
    /// Appends the names to `self.names`, and links the rows into a hash table for lookup by name.
    fn rows(&self, named: &[(&str, &Attributes, String)]) -> Vec<String> {
        let mut links = vec![0; named.len()];
        for (index, (name, ..)) in named.iter().enumerate() {
            let bucket = bucket(name, named.len());
            links[index] |= links[bucket] >> 16;
            links[bucket] = links[bucket] & 0xffff | (index + 1) << 16;
        }
        let (names, mut rows) = (&mut *self.names.borrow_mut(), Vec::new());
        for ((name, attrs, marks), links) in named.iter().zip(links) {
            let has_notes = !(attrs.tags.is_empty() && attrs.docs.is_empty());
            let position = || self.noted.iter().position(|noted| std::ptr::eq(*noted, *attrs));
            let notes = has_notes.then(position).flatten().map_or(0, |position| position + 1);
            let (start, len) = (names.len(), name.len());
            rows.push(format!("__Row {{ start: {start}, len: {len}, links: {links}, notes: {notes}, marks: {marks} }}"));
            *names += name;
        }
        rows
    }

    fn variants(&self) -> String {
        let (records, mut first, mut text) = (&self.item.records, 0, String::new());
        let named: Vec<_> =
            records.iter().map(|record| (&*record.name, &record.attrs, "0".into())).collect();
        for (record, row) in records.iter().zip(self.rows(&named)) {
            let (fields, form) = (self.fields(record), self.form(record));
            text += &format!(
                "__Record {{ row: {row}, fields: &[{fields}], first: {first}, form: {form} }},"
            );
            first += record.shown().count();
        }
        text
    }

    fn fields(&self, record: &Record<'_>) -> String {
        let item = self.item;
        let marks = |field: &Field<'_>| {
            let all = [
                (!field.exported, "__UNEXPORTED"),
                (field.exported && !item.is_public, "__IN_PRIVATE_TYPE"),
                (
                    !field.exported && (field.attrs.has("readonly") || item.attrs.has("readonly")),
                    "__READONLY",
                ),
                (field.attrs.has("redact"), "__REDACTED"),
                (field.attrs.has("format"), "__FORMATTED"),
                (field.attrs.has("embed"), "__EMBEDDED"),
            ];
            any_of(&all)
        };
        let named: Vec<_> =
            record.shown().map(|field| (&*field.name, &field.attrs, marks(field))).collect();
        let mut text = String::new();
        for (field, row) in record.shown().zip(self.rows(&named)) {
            let table = self.field_table(field);
            let offset = match (item.is_enum, record.style) {
                (true, _) => "0".into(),
                // A private field of a `remote` type is an error. Use its tokens so that the error
                // points at the field.
                _ if item.attrs.remote.is_some() => {
                    let member = &field.member;
                    self.local(None, || quote!(__offset_of!(Self, #member)))
                }
                (_, Style::Named) => format!("__offset_of!(Self, r#{})", field.name),
                _ => format!("__offset_of!(Self, {})", field.name),
            };
            let entry = format!("__Field {{ ty: {table}, offset: {offset}, row: {row} }}");
            text += &match item.is_packed() {
                true => {
                    let name = self.pasted.borrow_mut().field(field.ty, item.generics);
                    let is_copy = self.local(None, || quote!(__Probe::<#name>::COPY));
                    format!("__packed({entry}, __align_of::<Self>(), {is_copy}),")
                }
                false => entry + ",",
            };
        }
        text
    }

    /// Returns the name of the local variable that holds a field's table. Fields of the same type
    /// share one variable, unless they have `reflect` attributes.
    fn field_table(&self, Field { ty, attrs, .. }: &Field<'_>) -> String {
        let item = self.item;
        self.local(attrs.all().next().is_none().then(|| spelling(ty)).flatten(), || {
            let own_name = item.attrs.remote.is_none().then_some(&item.ident);
            let name = self.pasted.borrow_mut().field(ty, item.generics);
            let context = Context {
                generics: item.generics,
                own_name,
                attrs,
                role: Role::Field,
                mode: "__M",
            };
            let table = context.table(ty, &name);
            attrs.format.as_ref().map(|format| format.table(&table, &name)).unwrap_or(table)
        })
    }

    /// Declares a local variable, or reuses the one with this key, and returns its name. Rows are
    /// built as text, which has no spans, so the user's tokens go in variables to keep their spans.
    fn local(&self, key: Option<String>, value: impl FnOnce() -> TokenStream) -> String {
        let (keys, statements) = &mut *self.locals.borrow_mut();
        let known = keys.iter().position(|known| key.is_some() && *known == key);
        let name = format!("__{}", known.unwrap_or(keys.len()));
        if known.is_none() {
            let (ident, value) = (format_ident!("{name}"), value());
            statements.extend(quote!(let #ident = #value;));
            keys.push(key);
        }
        name
    }

    /// Takes the `let` statements that must precede the output of [`Tables::body`].
    pub fn locals(&self) -> TokenStream {
        self.locals.take().1
    }

    /// Generates the notes, interfaces and type arguments. A macro in `reflect-core` decides
    /// whether to keep doc comments, because this crate's features are resolved for the host, not
    /// the target.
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
                0 => quote!(__std::None),
                _ => {
                    quote!(__std::Some(&__Extras { notes: &[#(#notes),*], itabs: &[#(#itabs),*], arguments: &[#(#arguments),*] }))
                }
            }
        };
        if self.noted.iter().all(|attrs| attrs.docs.is_empty()) {
            return extras(false);
        }
        let (with, without) = (extras(true), extras(false));
        quote!(#core::__private::__if_docs!({ #with } { #without }))
    }

    fn form(&self, record: &Record<'_>) -> String {
        let (style, skips, buildable) =
            (record.style, record.skips(), record.is_buildable(self.item));
        format!("__Form {{ style: __Style::{style:?}, skips: {skips}, buildable: {buildable} }}")
    }

    pub fn body(&self) -> TokenStream {
        let item = self.item;
        if item.attrs.has("opaque") {
            return quote!(__Body::Opaque);
        }
        if !item.is_enum {
            let (fields, form) = (self.fields(&item.records[0]), self.form(&item.records[0]));
            return code(&format!("__Body::Struct(&[{fields}], {form})"));
        }
        let variants = code(&self.variants());
        let (discriminants, locate, build) = (self.discriminants(), self.locate(), self.build());
        let is_default = |record: &Record<'_>| record.attrs.is_default && record.fields.is_empty();
        let default = match item.records.iter().position(is_default).map(number) {
            Some(index) => quote!(__std::Some(#index)),
            None => quote!(__std::None),
        };
        quote! {
            __Body::Enum(__EnumTable {
                variants: &[#variants], #discriminants, default: #default, locate: #locate, build: #build,
            })
        }
    }

    fn discriminants(&self) -> TokenStream {
        let repr =
            self.item.attrs.repr.iter().find(|repr| INTEGERS.iter().any(|name| repr == name));
        let (is_remote, unsigned) =
            (self.item.attrs.remote.is_some(), repr.is_some_and(|it| it == "u128"));
        if (repr.is_none() || is_remote) && self.item.all_fields().next().is_some() {
            return quote!(discriminants: __std::None, unsigned: false);
        } else if is_remote {
            let (indices, paths) =
                ((0..).map(number), self.item.records.iter().map(|record| &record.path));
            return quote!(discriminants: __std::Some(&[#((#indices, #paths as _)),*]), unsigned: #unsigned);
        }
        let repr = repr.cloned().unwrap_or_else(|| format_ident!("isize"));
        let written = self.item.records.iter().enumerate().filter_map(|(index, record)| {
            let value = record.discriminant?;
            Some(quote!((#index, const { let __value: ::core::primitive::#repr = #value; __value as _ })))
        });
        quote!(discriminants: __std::Some(&[#(#written),*]), unsigned: #unsigned)
    }

    /// Generates the function that returns the active variant's index and writes the addresses of
    /// up to `WINDOW` of its fields. `offset_of!` does not support enums on stable Rust.
    fn locate(&self) -> TokenStream {
        let arms = self.item.records.iter().enumerate().map(|(index, record)| {
            let (path, index) = (&record.path, number(index));
            let members = record.shown().map(|field| &field.member);
            let bindings: Vec<_> =
                (0..record.shown().count()).map(|position| format_ident!("__{position}")).collect();
            if bindings.is_empty() {
                return quote!(#path { .. } => #index,);
            }
            let found: Vec<_> = bindings
                .iter()
                .enumerate()
                .map(|(position, binding)| {
                    let slot = format_ident!("__slot{}", position % WINDOW);
                    quote!(*#slot = &raw const *#binding as _;)
                })
                .collect();
            let (windows, numbers) =
                (found.chunks(WINDOW).map(|window| quote!(#(#window)*)), (0..).map(number));
            let fill = match found.len() <= WINDOW {
                true => quote!(#(#windows)*),
                false => quote!(match __number { #(#numbers => { #windows })* _ => {} }),
            };
            quote!(#path { #(#members: ref #bindings,)* .. } => { #fill #index })
        });
        let widest =
            self.item.records.iter().map(|record| record.shown().count()).max().unwrap_or(0);
        let slots = (0..widest.min(WINDOW)).map(|slot| format_ident!("__slot{slot}"));
        quote!(|__this, __number, [#(#slots,)* ..]| match *(__this as *const Self) { #(#arms)* })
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

fn noted<'a>(item: &'a Item<'a>) -> Vec<&'a Attributes> {
    let variants = item.records.iter().map(|record| &record.attrs);
    let fields = item.records.iter().flat_map(Record::shown).map(|field| &field.attrs);
    let mut rows: Vec<_> = variants.chain(fields).filter(|_| !item.attrs.has("opaque")).collect();
    rows.retain(|attrs| !(attrs.tags.is_empty() && attrs.docs.is_empty()));
    rows.sort_by_key(|attrs| attrs.tags.is_empty());
    rows.insert(0, &item.attrs);
    rows
}

/// Generates a row's notes. They include the doc comment only if `core`, the path to
/// `reflect_core`, is given.
fn notes(attrs: &Attributes, core: Option<&TokenStream>) -> TokenStream {
    let tags = attrs.tags.iter().map(|(key, value)| quote!((#key, #value)));
    let doc = core.map_or(quote!(""), |core| attrs.doc(core));
    quote!(__Notes { tags: &[#(#tags),*], doc: #doc })
}

/// Returns the hash bucket of a name. This must match `bucket` in `reflect-core`, which does the
/// lookups.
fn bucket(name: &str, rows: usize) -> usize {
    let bytes = name.as_bytes();
    let mix =
        |hash: u64, word: u64| (hash.rotate_left(29) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let hash = if let Some(&last) = bytes.last_chunk() {
        let words = bytes.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word));
        mix(words.fold(0, mix), u64::from_le_bytes(last))
    } else if let (Some(&a), Some(&z)) = (bytes.first_chunk(), bytes.last_chunk()) {
        mix(0, u64::from(u32::from_le_bytes(a)) << 32 | u64::from(u32::from_le_bytes(z)))
    } else {
        mix(0, bytes.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)))
    };
    (((hash >> 32) * rows as u64) >> 32) as usize
}
