//! Hashes that help to choose which list elements are compared with each other. They never decide
//! whether two values are equal.
//!
//! A *digest* hashes the parts of a value that the rules do not ignore, to find equal elements. A
//! *feature* hashes one leaf together with its path, to find similar elements.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::fmt::{self, Write};

use super::Rules;
use super::scope::Scope;
use crate::ptr::{Identity, Pair, Scalar};
use crate::table::{Kind, PointerKind};
use crate::value::{Value, View};
use crate::walk::{Part, StackBase};

/// The number of levels that a digest reads. Without a limit, a nested list would be read once for
/// each level above it.
const DEPTH: u8 = 12;

/// The number of features after which no more are collected for an element.
const FEATURES: usize = 96;
/// The number of levels that features are collected from.
const FEATURE_DEPTH: u8 = 6;

/// The number of bytes of an opaque leaf's `Debug` output after which hashing stops.
const LEAF_TEXT: usize = 4096;

#[derive(Clone, Copy, Default)]
pub(super) struct Digest {
    /// A hash of the parts that must match exactly for two values to be equal.
    pub hash: u64,
    /// Whether `hash` omits a float that has a tolerance, or a value with a custom comparison.
    pub is_partial: bool,
    /// A weighted sum of the omitted floats, and the sum of the weights. For equal values, the
    /// weighted sums differ by at most the tolerance times the sum of the weights.
    pub floats: [f64; 2],
    /// A hash that also covers the omitted parts, since those are usually identical in equal
    /// values.
    pub exact: u64,
}

#[inline]
fn mix(hash: u64, word: u64) -> u64 {
    let product = u128::from(hash ^ word ^ 0x2545_f491_4f6c_dd1d) * 0x9e37_79b9_7f4a_7c15;
    product as u64 ^ (product >> 64) as u64
}

fn of_bytes(bytes: &[u8]) -> u64 {
    let (words, tail) = bytes.as_chunks();
    let last = tail.iter().fold(0, |word, &byte| word << 8 | u64::from(byte));
    mix(
        words.iter().map(|&word| u64::from_ne_bytes(word)).fold(mix(0, bytes.len() as u64), mix),
        last,
    )
}

fn of_float(number: f64) -> u64 {
    if number.is_nan() { 1 } else { (number + 0.0).to_bits() }
}

impl Digest {
    fn of(word: u64) -> Digest {
        Digest { hash: word, exact: word, ..Digest::default() }
    }

    /// Adds the digest of the part that `place` identifies. The order of the calls does not matter.
    fn add(&mut self, place: u64, part: Digest) {
        let place = mix(place, 1);
        self.hash = self.hash.wrapping_add(mix(place, part.hash));
        self.exact = self.exact.wrapping_add(mix(place, part.exact));
        self.is_partial |= part.is_partial;
        let weight = 1.0 + f64::from(place as u8) / 256.0;
        self.floats = [0, 1].map(|at| self.floats[at] + weight * part.floats[at]);
    }
}

pub(super) struct Digester<'d, 'g> {
    rules: &'d Rules<'d>,
    /// Gives access to the contents of the cells that the comparison has already borrowed.
    pair: Pair<'g>,
    /// Cached digests of shared pointers' targets, keyed by target and by the number of levels
    /// read.
    known: BTreeMap<(Identity, u8), Digest>,
}

type Visit<'v, 'd, 'g> = &'v mut dyn FnMut(&mut Digester<'d, 'g>, u64, Value<'_>, &Scope<'d>);

impl<'d, 'g> Digester<'d, 'g> {
    pub fn new(rules: &'d Rules<'d>, pair: Pair<'g>) -> Self {
        Digester { rules, pair, known: BTreeMap::new() }
    }

    pub fn digest(&mut self, value: Value<'_>, scope: &Scope<'d>) -> Digest {
        self.within(value, scope, DEPTH)
    }

    fn within(&mut self, value: Value<'_>, scope: &Scope<'d>, depth: u8) -> Digest {
        let digest = match value.0.scalar() {
            Some(scalar) => self.scalar(scalar),
            None => self.composite(value, scope, depth),
        };
        match !self.rules.custom_types.is_empty()
            && self.rules.custom_types.contains(&value.ty().id())
        {
            true => Digest { hash: 0, is_partial: true, floats: [0.0; 2], ..digest },
            false => digest,
        }
    }

    fn scalar(&self, scalar: Scalar<'_>) -> Digest {
        let float = |number: f64, other: f64| {
            let exact = mix(of_float(number), of_float(other).rotate_left(32));
            let floats = [if number.is_finite() { number } else { 0.0 }, 1.0];
            match self.rules.tolerance > 0.0 {
                true => Digest { hash: 0, is_partial: true, floats, exact },
                false => Digest::of(exact),
            }
        };
        Digest::of(match scalar {
            Scalar::Int(number) => number as u64,
            Scalar::Uint(number) => number,
            Scalar::Int128(number) => of_bytes(&number.to_ne_bytes()),
            Scalar::Uint128(number) => of_bytes(&number.to_ne_bytes()),
            Scalar::F32(number) => return float(number.into(), 0.0),
            Scalar::F64(number) => return float(number, 0.0),
            Scalar::Complex64([re, im]) => return float(re.into(), im.into()),
            Scalar::Complex128([re, im]) => return float(re, im),
            Scalar::Bool(truth) => truth.into(),
            Scalar::Char(c) => c.into(),
            Scalar::String(text) => of_bytes(text.as_bytes()),
        })
    }

    fn composite(&mut self, value: Value<'_>, scope: &Scope<'d>, depth: u8) -> Digest {
        let Some(inner) = depth.checked_sub(1) else { return Digest::default() };
        if value.kind() == Kind::Opaque {
            return Digest::of(leaf(value));
        }
        let is_short = |target: &Value<'_>| target.string().is_ok_and(|text| text.len() < 256);
        let shared = (value.ty().shares_target() && scope.is_empty()).then(|| value.elem().ok());
        let key =
            shared.flatten().filter(|target| !is_short(target)).map(|it| (it.identity(), depth));
        if let Some(&known) = key.and_then(|key| self.known.get(&key)) {
            return known;
        }
        let mut digest = Digest::of(value.variant().map_or(0, |variant| variant.index() as u64));
        self.each_part(value, scope, inner, &mut |this, place, part, scope| {
            digest.add(place, this.within(part, scope, inner));
        });
        self.known.extend(key.map(|key| (key, digest)));
        digest
    }

    /// Visits the parts that are not ignored, each with a number that identifies it within `value`.
    fn each_part(
        &mut self,
        value: Value<'_>,
        scope: &Scope<'d>,
        depth: u8,
        visit: Visit<'_, 'd, 'g>,
    ) {
        let mut step = |this: &mut Self, place, part: Part<'_>, inner: Value<'_>| match scope
            .is_empty()
        {
            true => visit(this, place, inner, scope),
            false => {
                scope.step(value, part).iter().for_each(|scope| visit(this, place, inner, scope))
            }
        };
        match value.view() {
            View::Struct(fields) | View::Enum(_, fields) => (0..)
                .zip(fields)
                .for_each(|(place, (field, part))| step(self, place, Part::Field(field), part)),
            View::List(elements) => {
                let stride = u64::from(scope.unordered().is_none());
                for (at, element) in elements.enumerate() {
                    step(self, at as u64 * stride, Part::Element(Some(at), Some(at)), element);
                }
            }
            View::Map(entries) | View::Set(entries) => {
                for (position, (key, part)) in entries.iter().enumerate() {
                    let place = self.within(key, &Scope::default(), depth).exact;
                    step(self, place, Part::Entry(key, position), part);
                }
            }
            View::Option(Some(inner)) | View::Pointer(inner) => step(self, 0, Part::Content, inner),
            // A `Weak` is skipped, because it usually points to the parent, which is known to
            // differ.
            View::Guarded if value.ty().pointer_kind() != Some(PointerKind::Weak) => {
                if let Some(content) = self.pair.entered(value.0) {
                    step(self, 0, Part::Content, Value(content));
                } else if let Ok(guard) = value.borrow() {
                    step(self, 0, Part::Content, guard.value());
                }
            }
            _ => {}
        }
    }

    /// Returns the features of a value. The more features two values share, the more similar they
    /// are.
    pub fn features(&mut self, value: Value<'_>, scope: &Scope<'d>) -> Vec<u64> {
        let mut features = Vec::new();
        self.gather(value, scope, (0, FEATURE_DEPTH), &mut features);
        features.sort_unstable();
        features.dedup();
        features
    }

    fn gather(
        &mut self,
        value: Value<'_>,
        scope: &Scope<'d>,
        (path_hash, depth): (u64, u8),
        out: &mut Vec<u64>,
    ) {
        if out.len() >= FEATURES {
            return;
        }
        let (kind, text) = (value.kind(), value.string().map(str::as_bytes));
        if text.is_ok() || kind.is_basic() || kind == Kind::Opaque {
            out.push(mix(path_hash, self.digest(value, scope).exact));
            // An edited string usually keeps its start or its end, so each is a feature too.
            if let Ok(text @ [_, _, _, _, ..]) = text {
                let ends = [&text[..3], &text[text.len() - 3..]];
                out.extend(
                    (1..).zip(ends).map(|(end, bytes)| mix(path_hash ^ end, of_bytes(bytes))),
                );
            }
        } else if let Some(depth) = depth.checked_sub(1) {
            let variant = value.variant().map(|variant| mix(path_hash, variant.index() as u64));
            out.extend(variant);
            let (path_hash, is_list) = (variant.unwrap_or(path_hash), matches!(kind, Kind::Slice));
            // Limit the parts taken from a collection, so that it cannot use up all the features.
            let mut left = if value.record().is_some() { usize::MAX } else { 8 };
            self.each_part(value, scope, 2, &mut |this, place, part, scope| {
                if left > 0 {
                    left -= 1;
                    this.gather(
                        part,
                        scope,
                        (mix(path_hash, if is_list { 0 } else { place }), depth),
                        out,
                    );
                }
            });
        }
    }
}

/// The hash of the start of a leaf's `Debug` text.
fn leaf(value: Value<'_>) -> u64 {
    struct Text(u64, usize, StackBase);

    impl Write for Text {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            self.0 = mix(self.0, of_bytes(text.as_bytes()));
            self.1 += text.len();
            if self.1 > LEAF_TEXT || self.2.is_exhausted() { Err(fmt::Error) } else { Ok(()) }
        }
    }

    let mut text = Text(0, 0, StackBase::here());
    value.own_debug().inspect(|own| _ = write!(text, "{own:?}"));
    text.0
}
