//! Data that is held between a type and a format.

use alloc::string::{String, ToString};

use serde::{Deserialize, Deserializer, Serialize};
use serde_content::{Data, Number};
pub(super) use serde_json::Value as Json;

/// Anything in serde's data model, with its names and its order.
pub(super) type Content = serde_content::Value<'static>;

pub(super) fn capture(
    value: &(impl Serialize + ?Sized),
    is_for_people: bool,
) -> Result<Content, String> {
    let to = serde_content::Serializer::new();
    let to = if is_for_people { to.human_readable() } else { to };
    to.serialize(value).map_err(|error| error.to_string())
}

pub(super) fn to_json(content: &serde_content::Value<'_>) -> Result<Json, String> {
    if !is_finite(content) {
        return Err("it has a number that is not finite, and so cannot pass through JSON".into());
    }
    serde_json::to_value(content).map_err(|error| error.to_string())
}

/// Reads one value of a format that describes itself.
pub(super) fn buffer<'de, D: Deserializer<'de>>(from: D) -> Result<Json, D::Error> {
    to_json(&serde_content::Value::deserialize(from)?).map_err(serde::de::Error::custom)
}

fn is_finite(content: &serde_content::Value<'_>) -> bool {
    use serde_content::Value;
    let of_data = |data: &Data<'_>| match data {
        Data::Unit => true,
        Data::NewType { value } => is_finite(value),
        Data::Tuple { values } => values.iter().all(is_finite),
        Data::Struct { fields } => fields.iter().all(|field| is_finite(&field.1)),
    };
    match content {
        Value::Number(Number::F32(number)) => number.is_finite(),
        Value::Number(Number::F64(number)) => number.is_finite(),
        Value::Seq(all) | Value::Tuple(all) => all.iter().all(is_finite),
        Value::Map(entries) => entries.iter().all(|entry| is_finite(&entry.1)),
        Value::Option(Some(inner)) => is_finite(inner),
        Value::Struct(inner) => of_data(&inner.data),
        Value::Enum(inner) => of_data(&inner.data),
        _ => true,
    }
}
