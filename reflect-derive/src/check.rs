//! The check step: rejects attributes that conflict or have no effect, and types that are too large
//! for a table.

use crate::errors::Errors;
use crate::parse::attributes::Attributes;
use crate::parse::model::Item;

/// The limit on variants plus fields, and on a name's length. Tables store both in 16 bits.
const MAX_ROWS: usize = 65_000;

pub fn item(item: &Item<'_>, errors: &mut Errors) {
    export_or_readonly(&item.attrs, errors);
    for field in item.all_fields() {
        export_or_readonly(&field.attrs, errors);
        skip_stands_alone(&field.attrs, errors);
        opaque_embeds_nothing(&field.attrs, errors);
        if let Some(with) = field.attrs.get("with").filter(|_| field.attrs.has("opaque")) {
            errors
                .add(with, "an `opaque` field has no parts to describe; remove `with` or `opaque`");
        }
        if let Some(format) = field.attrs.get("format").filter(|_| field.attrs.has("redact")) {
            errors.add(format, "a `redact` field is never shown; remove `format` or `redact`");
        }
        if item.attrs.has("opaque") {
            opaque_type_has_no_fields(&field.attrs, errors);
        }
    }
    if let Some(remote) = item.attrs.get("remote").filter(|_| item.is_packed()) {
        errors.add(remote, "a packed type cannot be described from outside; leave it a leaf");
    }
    transparent_has_one_field(item, errors);
    fits_the_tables(item, errors);
}

fn transparent_has_one_field(item: &Item<'_>, errors: &mut Errors) {
    let is_newtype = !item.is_enum && item.records.iter().all(|record| record.shown().count() == 1);
    if let Some(transparent) = item.attrs.get("transparent").filter(|_| !is_newtype) {
        errors.add(transparent, "`transparent` needs a struct with one field that is not `skip`");
    }
}

fn export_or_readonly(attrs: &Attributes, errors: &mut Errors) {
    if let Some(readonly) = attrs.get("readonly").filter(|_| attrs.has("export")) {
        errors.add(readonly, "`readonly` contradicts `export`; keep one");
    }
}

fn skip_stands_alone(attrs: &Attributes, errors: &mut Errors) {
    for other in attrs.all().filter(|other| attrs.has("skip") && *other != "skip") {
        errors
            .add(other, format!("`{other}` does nothing on a skipped field; remove it, or `skip`"));
    }
}

fn opaque_embeds_nothing(attrs: &Attributes, errors: &mut Errors) {
    if let Some(embed) = attrs.get("embed").filter(|_| attrs.has("opaque")) {
        errors.add(embed, "an `opaque` field has nothing to promote; remove `embed` or `opaque`");
    }
}

fn opaque_type_has_no_fields(attrs: &Attributes, errors: &mut Errors) {
    // These three attributes are allowed because our `Debug` derive still uses them.
    for other in
        attrs.all().filter(|other| !["skip", "redact", "format"].iter().any(|name| other == name))
    {
        errors.add(
            other,
            format!(
                "`{other}` does nothing in an `opaque` type, whose table has no fields; remove it"
            ),
        );
    }
}

fn fits_the_tables(item: &Item<'_>, errors: &mut Errors) {
    let names = item
        .records
        .iter()
        .map(|record| &record.name)
        .chain(item.all_fields().map(|field| &field.name));
    let (rows, longest) = names
        .fold((0, item.name().len()), |(rows, longest), name| (rows + 1, longest.max(name.len())));
    if rows > MAX_ROWS || longest > MAX_ROWS {
        let message = format!(
            "a type can have {MAX_ROWS} variants and fields, and a name as many bytes; split this one"
        );
        errors.add(&item.ident, message);
    }
}
