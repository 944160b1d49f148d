//! Loading an enum: choosing the variant, and handing on its content.

use core::fmt;

use serde::de::{Deserializer, EnumAccess, VariantAccess, Visitor};

use super::attributes::Direction;
use super::identifier::{Failed, Identifier, Name};
use super::load::Load;
use super::load_record::Fields;
use super::plan::Variants;
use super::trail::Step;
use crate::Style;

/// With the names of the enum's variants.
struct Choice<'l, 'a, 'c>(&'l mut Load<'a, 'c>, &'static Variants);

impl Load<'_, '_> {
    #[inline(never)]
    pub(super) fn variant<'de, D: Deserializer<'de>>(&mut self, from: D) -> Result<(), D::Error> {
        let variants = self.loader.codec.variants(self.builder.ty(), Direction::Load);
        from.deserialize_enum(variants.names.of_type, &variants.names.all, Choice(self, variants))
    }
}

impl Choice<'_, '_, '_> {
    #[inline(never)]
    fn read<'de, A: EnumAccess<'de>>(&mut self, from: A) -> Result<(usize, A::Variant), A::Error> {
        from.variant_seed(Identifier { is_text: false, then: |name: Name<'_>| self.find(name) })
    }

    #[inline]
    fn find(&mut self, name: Name<'_>) -> Result<usize, Failed> {
        let Variants { names, refusals } = self.1;
        let found = match name {
            Name::Text(text) => names.find(text),
            // A number tells apart two variants of one name.
            Name::Number(number) => names.all_named(&name.text(names)).find(|&it| it == number),
        };
        match (found, name) {
            (Some(at), Name::Text(_)) if let Some(why) = &refusals[at] => Err(self.0.fail(why)),
            (Some(at), _) => Ok(at),
            (None, _) => Err(self.0.unknown("variant", &name.text(names), &names.usable())),
        }
    }
}

impl<'de> Visitor<'de> for Choice<'_, '_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a variant of {}", self.0.builder.ty())
    }

    fn visit_enum<A: EnumAccess<'de>>(mut self, from: A) -> Result<(), A::Error> {
        let (index, content) = self.read(from)?;
        let Load { builder, existing, trail, .. } = *self.0;
        let (to, trail) = (self.0.to.take(), &trail.then(Step::Name(self.1.names.all[index])));
        let mut load = Load { loader: self.0.loader, builder, existing, to, trail };
        let record = builder.ty().record_at(index).expect("its name was found");
        let plan = load.plan(record)?;
        Fields::new(&mut load, record, plan).read_content(content)
    }
}

impl Fields<'_, '_, '_> {
    #[inline]
    fn read_content<'de, A: VariantAccess<'de>>(&mut self, content: A) -> Result<(), A::Error> {
        match self.record.style() {
            Style::Unit => content.unit_variant().and_then(|()| self.complete()),
            _ if self.plan.is_newtype || self.is_flattened() => content.newtype_variant_seed(self),
            Style::Named => content.struct_variant(&self.plan.names.all, self),
            Style::Tuple => content.tuple_variant(self.plan.slots.len(), self),
        }
    }
}
