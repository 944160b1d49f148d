//! Loading an enum: choosing the variant, and handing on its content.

use core::fmt;

use serde::de::{Deserializer, EnumAccess, VariantAccess, Visitor};

use super::attributes::Direction;
use super::identifier::{Failed, Identifier, Name};
use super::load::Load;
use super::load_record::Fields;
use super::trail::{Step, Trail};
use crate::{Record, Style};

struct Variants<'l, 'a, 'c>(&'l mut Load<'a, 'c>);

impl<'a> Load<'a, '_> {
    #[inline(never)]
    pub(super) fn variant<'de, D: Deserializer<'de>>(&mut self, from: D) -> Result<(), D::Error> {
        let names = &self.loader.codec.variants(self.builder.ty(), Direction::Load).names;
        from.deserialize_enum(names.of_type, &names.all, Variants(self))
    }

    #[inline(never)]
    fn read_variant<'de, A: EnumAccess<'de>>(
        &mut self,
        from: A,
    ) -> Result<(usize, A::Variant), A::Error> {
        from.variant_seed(Identifier {
            is_text: false,
            then: |name: Name<'_>| self.find_variant(name),
        })
    }

    #[inline(never)]
    fn start_variant(&self, index: usize, trail: &mut Trail<'a>) -> Record {
        let ty = self.builder.ty();
        *trail = self
            .trail
            .then(Step::Name(self.loader.codec.variants(ty, Direction::Load).names.all[index]));
        ty.record_at(index).expect("its name was found")
    }

    fn find_variant(&mut self, name: Name<'_>) -> Result<usize, Failed> {
        let variants = self.loader.codec.variants(self.builder.ty(), Direction::Load);
        let (names, text) = (&variants.names, name.text(&variants.names));
        let found = match (name, names.all_named(&text)) {
            // A number tells apart two variants of one name.
            (Name::Number(number), same) => same.iter().find(|entry| entry.1 == number),
            (_, [first, ..]) if let Some(why) = &variants.refusals[first.1] => {
                return Err(self.fail(why));
            }
            (_, same) => same.first(),
        };
        found.map(|entry| entry.1).ok_or_else(|| self.unknown("variant", &text, &names.usable()))
    }
}

impl<'de> Visitor<'de> for Variants<'_, '_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a variant of {}", self.0.builder.ty())
    }

    fn visit_enum<A: EnumAccess<'de>>(self, from: A) -> Result<(), A::Error> {
        let (index, content) = self.0.read_variant(from)?;
        let (mut trail, builder, existing) = (*self.0.trail, self.0.builder, self.0.existing);
        let record = self.0.start_variant(index, &mut trail);
        let mut load = self.0.part(builder, existing, &trail);
        Fields::new(&mut load, record)?.read_content(content)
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
