//! Parses `#[reflect(..)]`, and the other attributes that affect the output, such as `#[repr]` and
//! `#[serde]`.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::meta::ParseNestedMeta;
use syn::punctuated::Punctuated;
use syn::{
    Attribute, Expr, ExprLit, Ident, Lit, LitStr, Meta, Path, Token, TypePath, WherePredicate,
};

use crate::errors::Errors;
use crate::parse::format::Format;

/// The kind of syntax that an attribute is attached to.
#[derive(Clone, Copy, PartialEq)]
pub enum Site {
    Type,
    Variant,
    Field,
    #[cfg(feature = "methods")]
    Method,
    #[cfg(feature = "methods")]
    Parameter,
}

impl Site {
    fn describe(self) -> (&'static str, &'static [&'static str]) {
        match self {
            Site::Type => (
                "a type",
                &[
                    "tag",
                    "export",
                    "readonly",
                    "opaque",
                    "transparent",
                    "implements",
                    "without",
                    "bound",
                    "remote",
                    "crate",
                    "fmt_crate",
                ],
            ),
            Site::Variant => ("a variant", &["tag"]),
            Site::Field => (
                "a field",
                &[
                    "tag", "embed", "export", "readonly", "skip", "redact", "format", "opaque",
                    "with", "without",
                ],
            ),
            #[cfg(feature = "methods")]
            Site::Method => ("a method", &["skip"]),
            #[cfg(feature = "methods")]
            Site::Parameter => ("a parameter", &["variadic"]),
        }
    }
}

/// What the generated code detects (*probes* for) on a type, unless `without(..)` turns it off.
const PROBED: [&str; 9] = [
    "Debug",
    "Display",
    "Default",
    "PartialEq",
    "Clone",
    "FromStr",
    "Serialize",
    "Deserialize",
    "methods",
];

/// The parsed attributes of one type, variant, field, method or parameter.
#[derive(Default)]
pub struct Attributes {
    /// The name of each `reflect` attribute, as it was written.
    given: Vec<(&'static str, Ident)>,
    pub tags: Vec<(String, String)>,
    /// The keys and values in `#[serde(..)]`.
    pub serde: Vec<(String, Option<LitStr>)>,
    pub implements: Vec<Path>,
    without: Vec<Ident>,
    pub bound: Option<Punctuated<WherePredicate, Token![,]>>,
    pub format: Option<Format>,
    pub remote: Option<TypePath>,
    pub with: Vec<TypePath>,
    core_path: Option<Path>,
    fmt_path: Option<Path>,
    /// The lines of the doc comment, as arguments for `concat!`.
    pub docs: Vec<TokenStream>,
    /// The user's `#[allow]` attributes, which generated code repeats because it copies their
    /// tokens.
    pub allowed: TokenStream,
    pub repr: Vec<Ident>,
    pub non_exhaustive: bool,
    /// Whether a variant is marked `#[default]`.
    pub is_default: bool,
}

impl Attributes {
    pub fn parse(attrs: &[Attribute], site: Site, errors: &mut Errors) -> Attributes {
        let mut parsed = Attributes::default();
        for attr in attrs {
            let Some(name) = attr.path().get_ident() else { continue };
            match (name.to_string().as_str(), &attr.meta) {
                ("reflect", _) => {
                    let listed = attr.parse_nested_meta(|meta| {
                        errors.keep(parsed.item(&meta, site));
                        skip_to_comma(&meta)
                    });
                    errors.keep(listed);
                }
                ("serde", _) => read_serde(attr, &mut parsed.serde),
                ("doc", Meta::NameValue(doc)) if cfg!(feature = "docs") => {
                    parsed.docs.push(doc_line(&doc.value))
                }
                ("default", Meta::Path(_)) => parsed.is_default = true,
                ("allow" | "expect", Meta::List(list)) => {
                    let lints = &list.tokens;
                    parsed.allowed.extend(quote!(#[allow(#lints)]));
                }
                ("deprecated", _) => parsed.allowed.extend(quote!(#[allow(deprecated)])),
                ("repr", Meta::List(list)) => collect_idents(list.tokens.clone(), &mut parsed.repr),
                ("non_exhaustive", _) => parsed.non_exhaustive = true,
                _ => {}
            }
        }
        parsed
    }

    fn item(&mut self, meta: &ParseNestedMeta<'_>, site: Site) -> syn::Result<()> {
        let (place, known) = site.describe();
        let found = meta
            .path
            .get_ident()
            .and_then(|ident| Some((*known.iter().find(|name| ident == name)?, ident)));
        let Some((name, ident)) = found else {
            let suggestion = if meta.path.is_ident("rename") {
                "; to rename it for a format, write `tag(json = \"name\")`"
            } else {
                ""
            };
            let written = meta.path.to_token_stream();
            return Err(syn::Error::new_spanned(
                &written,
                format!(
                    "`{written}` is not a `reflect` attribute of {place}, which takes `{}`{suggestion}",
                    known.join("`, `")
                ),
            ));
        };
        if self.has(name) && !matches!(name, "tag" | "implements" | "with" | "without") {
            return Err(syn::Error::new_spanned(
                ident,
                format!("`{name}` is given twice; remove one"),
            ));
        }
        self.given.push((name, ident.clone()));
        let usage =
            |form: &str| syn::Error::new_spanned(ident, format!("write this as `{name}{form}`"));
        match name {
            "tag" | "implements" | "without" if !meta.input.peek(syn::token::Paren) => {
                Err(usage(if name == "tag" { "(key = \"value\")" } else { "(Trait, ..)" }))
            }
            "tag" => meta.parse_nested_meta(|tag| self.tag(&tag)),
            "implements" => meta.parse_nested_meta(|interface| {
                self.implements.push(interface.path);
                Ok(())
            }),
            "without" => meta.parse_nested_meta(|probe| self.without(&probe, site)),
            "bound" => {
                let text: LitStr = meta
                    .value()
                    .and_then(|value| value.parse())
                    .map_err(|_| usage(" = \"T: Trait, ..\""))?;
                self.bound = Some(text.parse_with(Punctuated::parse_terminated)?);
                Ok(())
            }
            "format" => {
                let text = meta.value().and_then(|value| value.parse());
                self.format = Some(Format::new(text.map_err(|_| usage(" = \"{:#x}\""))?)?);
                Ok(())
            }
            "with" if self.with.len() == 3 => {
                Err(syn::Error::new_spanned(ident, "a field takes up to three descriptions"))
            }
            "remote" | "with" => {
                let ty = type_path(meta).map_err(|_| usage(" = path::to::Type"))?;
                if name == "with" {
                    self.with.push(ty)
                } else {
                    self.remote = Some(ty)
                }
                Ok(())
            }
            "crate" | "fmt_crate" => {
                let path = crate_path(meta).map_err(|_| usage(" = path::to::it"))?;
                *(if name == "crate" { &mut self.core_path } else { &mut self.fmt_path }) =
                    Some(path);
                Ok(())
            }
            _ if meta.input.is_empty() || meta.input.peek(Token![,]) => Ok(()),
            _ => Err(syn::Error::new_spanned(ident, format!("`{name}` takes no value"))),
        }
    }

    fn tag(&mut self, tag: &ParseNestedMeta<'_>) -> syn::Result<()> {
        let usage = || {
            let message = "a tag is written `key = \"value\"`, `key = 1.5`, `key = true` or `key`";
            syn::Error::new_spanned(&tag.path, message)
        };
        let key = tag.path.get_ident().ok_or_else(usage)?.unraw().to_string();
        let value = match tag.input.is_empty() || tag.input.peek(Token![,]) {
            true => String::new(),
            false => match tag.value().and_then(|value| value.parse()).map_err(|_| usage())? {
                Lit::Str(text) => text.value(),
                Lit::Int(number) => number.base10_digits().to_string(),
                Lit::Float(number) => number.base10_digits().to_string(),
                Lit::Bool(flag) => flag.value.to_string(),
                _ => return Err(usage()),
            },
        };
        if self.tags.iter().any(|(other, _)| *other == key) {
            return Err(syn::Error::new_spanned(
                &tag.path,
                format!("the tag `{key}` is given twice; remove one"),
            ));
        }
        self.tags.push((key, value));
        Ok(())
    }

    fn without(&mut self, probe: &ParseNestedMeta<'_>, site: Site) -> syn::Result<()> {
        // A field cannot turn off `Debug`, which is the fallback for a type without `Reflect`.
        let known = &PROBED[usize::from(site == Site::Field)..];
        match probe.path.get_ident().filter(|ident| known.iter().any(|name| ident == name)) {
            Some(ident) => self.without.push(ident.clone()),
            None => return Err(probe.error(format!("`without` takes `{}`", known.join("`, `")))),
        }
        Ok(())
    }

    /// The attribute with this name, as it was written.
    pub fn get(&self, name: &str) -> Option<&Ident> {
        self.given.iter().find(|(given, _)| *given == name).map(|(_, ident)| ident)
    }

    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    pub fn all(&self) -> impl Iterator<Item = &Ident> {
        self.given.iter().map(|(_, ident)| ident)
    }

    /// Whether to detect the trait `name`, which is true unless `without(..)` lists it.
    pub fn probes(&self, name: &str) -> bool {
        !self.without.iter().any(|ident| ident == name)
    }

    /// The doc comment, as an expression for its text.
    pub fn doc(&self, core: &TokenStream) -> TokenStream {
        match &self.docs[..] {
            [first, rest @ ..] => quote!(#core::__private::__concat!(#first #(, "\n", #rest)*)),
            [] => quote!(""),
        }
    }

    pub fn core(&self) -> TokenStream {
        self.core_path.as_ref().map_or_else(|| quote!(::reflect_core), Path::to_token_stream)
    }

    pub fn fmt(&self) -> TokenStream {
        self.fmt_path.as_ref().map_or_else(|| quote!(::reflect_fmt), Path::to_token_stream)
    }
}

/// The path in `crate = path`, or in serde's form `crate = "path"`.
pub fn crate_path(meta: &ParseNestedMeta<'_>) -> syn::Result<Path> {
    let value = meta.value()?;
    if value.peek(LitStr) {
        value.parse::<LitStr>()?.parse()
    } else {
        value.call(Path::parse_mod_style)
    }
}

/// The type in `remote = Type`, or in serde's form `remote = "Type"`.
fn type_path(meta: &ParseNestedMeta<'_>) -> syn::Result<TypePath> {
    let value = meta.value()?;
    if value.peek(LitStr) { value.parse::<LitStr>()?.parse() } else { value.parse() }
}

/// Skips the tokens that an error left unread, so that the next attribute can be checked too.
fn skip_to_comma(meta: &ParseNestedMeta<'_>) -> syn::Result<()> {
    while !meta.input.is_empty() && !meta.input.peek(Token![,]) {
        meta.input.parse::<TokenTree>()?;
    }
    Ok(())
}

fn doc_line(line: &Expr) -> TokenStream {
    match line {
        Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => {
            let text = text.value();
            LitStr::new(text.strip_prefix(' ').unwrap_or(&text), Span::call_site())
                .into_token_stream()
        }
        other => other.to_token_stream(),
    }
}

fn collect_idents(tokens: TokenStream, idents: &mut Vec<Ident>) {
    for token in tokens {
        match token {
            TokenTree::Ident(ident) => idents.push(ident),
            TokenTree::Group(group) => collect_idents(group.stream(), idents),
            _ => {}
        }
    }
}

/// Collects the keys and values of one `#[serde(..)]`. Errors are left for serde's derive to
/// report.
fn read_serde(attr: &Attribute, items: &mut Vec<(String, Option<LitStr>)>) {
    fn item(
        meta: &ParseNestedMeta<'_>,
        outer: &str,
        items: &mut Vec<(String, Option<LitStr>)>,
    ) -> syn::Result<()> {
        let key = format!("{outer}{}", meta.path.require_ident()?);
        if meta.input.peek(syn::token::Paren) {
            return meta.parse_nested_meta(|inner| item(&inner, &format!("{key}."), items));
        }
        let value =
            meta.input.peek(Token![=]).then(|| meta.value()?.parse::<LitStr>()).transpose()?;
        items.push((key, value));
        Ok(())
    }
    _ = attr.parse_nested_meta(|meta| item(&meta, "", items));
}
