//! Scans all the types that are reachable from a type, so that the writer and the loader can skip
//! checks that cannot apply to it.

use alloc::vec::Vec;

use super::Dialect;
use crate::serde::error::Secrets;
use crate::table::flags;
use crate::table::serde_attributes::{Attributes, Direction, field_name, items};
use crate::{CellKind, Kind, Style, Type};

/// What a value of some type may contain, at any depth.
#[derive(Default)]
pub(in crate::serde) struct Inside {
    pub secrets: Secrets,
    /// Whether it may contain a field that is tagged `-`.
    pub dashed: bool,
    /// Whether it may contain an opaque leaf or a `dyn` value, which could hold anything.
    pub unknown: bool,
    /// Whether it may contain a lock or a `RefCell`.
    pub lock: bool,
    /// Whether it may contain data with keys: a map, named fields, a variant with fields, or an
    /// unknown value. Input can specify a value partially only if the value has keys.
    pub keys: bool,
    /// Whether it may contain a type whose input serde's derive buffers (`flatten`, `tag` or
    /// `untagged`). Unknown keys of such a type cannot be detected while it is read.
    pub buffers: bool,
    /// The keys of all fields. This is empty unless `buffers` is true, since only then may a struct
    /// be read as a map.
    pub names: Vec<&'static str>,
    /// The keys that serde's derive writes and does not load.
    pub unloaded_keys: Vec<&'static str>,
}

impl Dialect {
    pub(super) fn scan_contents(self, root: &'static Type) -> Inside {
        let (mut inside, mut found, mut next) = (Inside::default(), alloc::vec![(root, false)], 0);
        while let Some(&(ty, is_secret)) = found.get(next) {
            let is_secret = is_secret || ty.has(flags::SECRET_TARGET);
            self.scan_type(&mut inside, ty, is_secret);
            let contents = ty.key_type().into_iter().chain(ty.elem_type()).chain(skipped(ty));
            let fields =
                ty.records().filter(|_| !ty.has_trusted_debug()).flat_map(|record| record.fields());
            let fields = fields.map(|field| (field.ty(), is_secret || field.is_redacted()));
            for part in contents.map(|it| (it, is_secret)).chain(fields) {
                // Compare by address, because two tables of one type may redact different fields.
                if !found.iter().any(|known| core::ptr::eq(known.0, part.0) && known.1 == part.1) {
                    found.push(part);
                }
            }
            next += 1;
        }
        if !inside.buffers {
            inside.names = Vec::new();
        }
        inside
    }

    fn scan_type(self, inside: &mut Inside, ty: &'static Type, is_secret: bool) {
        let is_unknown = ty.kind() == Kind::Interface
            || (ty.kind() == Kind::Opaque && !ty.has_trusted_display());
        inside.secrets.any |= is_secret;
        inside.secrets.numbers |= is_secret && ty.kind().is_scalar();
        inside.unknown |= is_unknown;
        inside.keys |= is_unknown || ty.kind() == Kind::Map || ty.is_dynamic();
        inside.lock |=
            matches!(ty.cell_kind(), Some(CellKind::Mutex | CellKind::RwLock | CellKind::RefCell));
        inside.buffers |= items(ty).any(|item| ["flatten", "tag", "untagged"].contains(&item.1));
        inside.unloaded_keys.extend(Attributes::of_type(ty, Direction::Write).get("tag"));
        for record in ty.records().filter(|_| !ty.has_trusted_debug()) {
            inside.keys |= record.style() == Style::Named
                || (record.variant().is_some() && record.num_field() > 0);
            for (index, field) in record.fields().enumerate() {
                inside.dashed |= field.tag(self.tag) == Some("-");
                let name = |direction| {
                    super::names::intern(field_name(record, index, direction), field.name())
                };
                inside.names.push(name(Direction::Load));
                let skips = |direction| Attributes::of_field(record, index, direction).has("skip");
                if skips(Direction::Load)
                    && !skips(Direction::Write)
                    && ty.traits().serialize.is_some()
                {
                    inside.unloaded_keys.push(name(Direction::Write));
                }
            }
        }
    }
}

/// Returns the types of the fields that reflection skips but serde does not. Types that do not
/// implement `Reflect` are omitted.
pub(in crate::serde) fn skipped(ty: &Type) -> impl Iterator<Item = &'static Type> {
    ty.traits().serde.into_iter().flat_map(|notes| notes.skipped).flatten().map(|link| link())
}
