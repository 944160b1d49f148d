//! The rows that have peers. Each peer goes its fastest ordinary way, and every handle, index and
//! name passes through `black_box`.

use std::fmt::Write;
use std::hint::black_box;

use bevy_reflect::func::{ArgList, DynamicFunction, IntoFunction, IntoReturn, SignatureInfo};
use bevy_reflect::serde::{TypedReflectDeserializer, TypedReflectSerializer};
use bevy_reflect::structs::Struct;
use bevy_reflect::{
    FromReflect, ParsedPath, PartialReflect, ReflectPath, ReflectRef, TypeRegistry,
};
use facet::{Facet, Peek, Poke, ScalarType};
use facet_path::PathStep;
use reflect_core::{Builder, Node, Owned, Path, Scalar, Value, Visitor, value_of, value_of_mut};
use serde::de::DeserializeSeed;
use valuable::{Valuable, Visit};

use crate::measure::Cases;
use crate::orders;
use crate::records::{COUNT, LEAVES, Update, by_bevy, by_facet, by_valuable, leak, ours, plain};

pub fn cases() -> Cases {
    let mut cases = Cases::default();
    for add in [
        fields,
        paths,
        walks,
        calls,
        functions,
        copies_by_name,
        printing,
        json,
        on_orders,
        crate::profiles::add,
    ] {
        add(&mut cases);
    }
    cases
}

fn fields(cases: &mut Cases) {
    let value = value_of(leak(ours::record(1)));
    let peek = Peek::new(&*leak(by_facet::record(1))).into_struct().unwrap();
    let bevy: &dyn Struct = leak(by_bevy::record(1));

    let row = "read a field by index";
    cases.repeat(row, "ours", move |_| {
        black_box(&value).field(black_box(3)).unwrap().int().unwrap() as u64
    });
    cases.repeat(row, "facet", move |_| {
        *black_box(&peek).field(black_box(3)).unwrap().get::<i64>().unwrap() as u64
    });
    cases.repeat(row, "bevy", move |_| {
        *black_box(bevy).field_at(black_box(3)).unwrap().try_downcast_ref::<i64>().unwrap() as u64
    });

    let row = "read a field by name";
    cases.repeat(row, "ours", move |_| {
        black_box(&value).field_by_name(black_box("balance")).unwrap().int().unwrap() as u64
    });
    cases.repeat(row, "facet", move |_| {
        *black_box(&peek).field_by_name(black_box("balance")).unwrap().get::<i64>().unwrap() as u64
    });
    cases.repeat(row, "bevy", move |_| {
        *black_box(bevy).field(black_box("balance")).unwrap().try_downcast_ref::<i64>().unwrap()
            as u64
    });

    macro_rules! set {
        ($row:literal, $key:expr, $ours:ident, $facet:ident, $bevy:ident) => {
            let mut value = value_of_mut(leak(ours::record(1)));
            let mut poke = Poke::new(leak(by_facet::record(1))).into_struct().unwrap();
            let bevy: &mut dyn Struct = leak(by_bevy::record(1));
            cases.repeat($row, "ours", move |_| {
                black_box(&mut value)
                    .reborrow()
                    .$ours(black_box($key))
                    .unwrap()
                    .set_int(black_box(7))
                    .is_ok()
                    .into()
            });
            cases.repeat($row, "facet", move |_| {
                black_box(&mut poke).$facet(black_box($key), black_box(7i64)).is_ok().into()
            });
            cases.repeat($row, "bevy", move |_| {
                let field = black_box(&mut *bevy).$bevy(black_box($key)).unwrap();
                field.try_downcast_mut::<i64>().map(|field| *field = black_box(7)).is_some().into()
            });
        };
    }
    set!("set a field by index", 3, field, set_field, field_at_mut);
    set!("set a field by name", "balance", field_by_name, set_field_by_name, field_mut);
}

fn paths(cases: &mut Cases) {
    const TEXT: &str = "owner.at.x";
    let (value, peek) = (value_of(ours::account()), Peek::new(by_facet::account()));
    let bevy: &dyn PartialReflect = by_bevy::account();

    let row = "three-step path, as text";
    cases.repeat(row, "ours", move |_| {
        black_box(&value).path(black_box(TEXT)).unwrap().float().unwrap() as u64
    });
    cases.repeat(row, "facet", move |_| {
        let step = |peek: Peek<'static, 'static>, name| {
            peek.into_struct().unwrap().field_by_name(name).unwrap()
        };
        *black_box(TEXT).split('.').fold(*black_box(&peek), step).get::<f64>().unwrap() as u64
    });
    cases.repeat(row, "bevy", move |_| {
        *black_box(TEXT).element::<f64>(black_box(bevy)).unwrap() as u64
    });

    let row = "three-step path, parsed once";
    let (path, parsed) = (
        Path::parse_for::<ours::Account>(TEXT).unwrap(),
        ParsedPath::parse(".1.11.0".replace('.', "#").as_str()).unwrap(),
    );
    let mut steps = facet_path::Path::new(by_facet::Account::SHAPE);
    [1, 11, 0].into_iter().for_each(|index| steps.push(PathStep::Field(index)));
    cases.repeat(row, "ours", move |_| {
        black_box(&value).at(black_box(&path)).unwrap().float().unwrap() as u64
    });
    cases.repeat(row, "facet", move |_| {
        *black_box(&peek).at_path(black_box(&steps)).unwrap().get::<f64>().unwrap() as u64
    });
    cases.repeat(row, "bevy", move |_| {
        *black_box(&parsed).element::<f64>(black_box(bevy)).unwrap() as u64
    });
}

/// Each walker adds up its leaves: a number, the bits of a float, or the length of a string.
struct SumOurs(u64);

impl Visitor for SumOurs {
    type Level = ();

    #[inline]
    fn scalar(&mut self, scalar: Scalar<'_>, _: &Value<'_>) {
        self.0 = self.0.wrapping_add(match scalar {
            Scalar::Int(number) => number as u64,
            Scalar::Uint(number) => number,
            Scalar::F32(number) => f64::from(number).to_bits(),
            Scalar::F64(number) => number.to_bits(),
            Scalar::Bool(truth) => truth.into(),
            Scalar::String(text) => text.len() as u64,
            _ => 0,
        });
    }

    fn open(&mut self, _: Node, _: &Value<'_>) -> Option<()> {
        Some(())
    }
}

fn sum_facet(peek: Peek<'_, '_>) -> u64 {
    macro_rules! get {
        ($ty:ty) => {
            *peek.get::<$ty>().unwrap()
        };
    }
    match peek.scalar_type() {
        Some(ScalarType::U8) => get!(u8).into(),
        Some(ScalarType::U16) => get!(u16).into(),
        Some(ScalarType::U32) => get!(u32).into(),
        Some(ScalarType::U64) => get!(u64),
        Some(ScalarType::I32) => get!(i32) as u64,
        Some(ScalarType::I64) => get!(i64) as u64,
        Some(ScalarType::F32) => f64::from(get!(f32)).to_bits(),
        Some(ScalarType::F64) => get!(f64).to_bits(),
        Some(ScalarType::Bool) => get!(bool).into(),
        Some(_) => peek.as_str().unwrap().len() as u64,
        None if matches!(peek.shape().def, facet::Def::List(_)) => {
            peek.into_list().unwrap().iter().map(sum_facet).fold(0, u64::wrapping_add)
        }
        None => {
            let fields = peek.into_struct().unwrap();
            (0..fields.field_count())
                .map(|index| sum_facet(fields.field(index).unwrap()))
                .fold(0, u64::wrapping_add)
        }
    }
}

fn sum_bevy(value: &dyn PartialReflect) -> u64 {
    match value.reflect_ref() {
        ReflectRef::Struct(fields) => (0..fields.field_len())
            .map(|index| sum_bevy(fields.field_at(index).unwrap()))
            .fold(0, u64::wrapping_add),
        ReflectRef::List(list) => list.iter().map(sum_bevy).fold(0, u64::wrapping_add),
        _ => {
            let any = value.try_as_reflect().unwrap().as_any();
            macro_rules! first_of {
                ($($ty:ty => $to:expr),*) => { None$(.or_else(|| any.downcast_ref::<$ty>().map($to)))* };
            }
            first_of!(f64 => |n| n.to_bits(), String => |s| s.len() as u64, u64 => |&n| n, u8 => |&n| n.into(), i32 => |&n| n as u64,
                i64 => |&n| n as u64, u16 => |&n| n.into(), u32 => |&n| n.into(), f32 => |&n| f64::from(n).to_bits(), bool => |&b| b.into())
            .unwrap()
        }
    }
}

struct SumValuable(u64);

impl Visit for SumValuable {
    #[inline]
    fn visit_value(&mut self, value: valuable::Value<'_>) {
        use valuable::Value::*;
        self.0 = self.0.wrapping_add(match value {
            U8(number) => number.into(),
            U16(number) => number.into(),
            U32(number) => number.into(),
            U64(number) => number,
            I32(number) => number as u64,
            I64(number) => number as u64,
            F32(number) => f64::from(number).to_bits(),
            F64(number) => number.to_bits(),
            Bool(truth) => truth.into(),
            String(text) => text.len() as u64,
            Structable(fields) => return fields.visit(self),
            Listable(list) => return list.visit(self),
            _ => 0,
        });
    }

    fn visit_named_fields(&mut self, fields: &valuable::NamedValues<'_>) {
        fields.iter().for_each(|(_, value)| self.visit_value(*value));
    }
}

fn equal_facet(a: Peek<'_, '_>, b: Peek<'_, '_>) -> bool {
    match a.shape().def {
        facet::Def::Scalar => a.partial_eq(&b).unwrap(),
        facet::Def::List(_) => a
            .into_list()
            .unwrap()
            .iter()
            .zip(b.into_list().unwrap().iter())
            .all(|(a, b)| equal_facet(a, b)),
        _ => {
            let (a, b) = (a.into_struct().unwrap(), b.into_struct().unwrap());
            (0..a.field_count())
                .all(|index| equal_facet(a.field(index).unwrap(), b.field(index).unwrap()))
        }
    }
}

fn walks(cases: &mut Cases) {
    let [value, other] = [(); 2].map(|()| value_of(ours::list(COUNT)));
    let [peek, other_peek] = [(); 2].map(|()| Peek::new(by_facet::list(COUNT)));
    let [bevy, other_bevy] = [(); 2].map(|()| by_bevy::list(COUNT) as &dyn PartialReflect);
    let valuable: &dyn Valuable = by_valuable::list(COUNT);

    let (row, leaves) = ("visit every leaf, per leaf", COUNT * LEAVES);
    cases.add(row, "ours", leaves, move |_| {
        let mut sum = SumOurs(0);
        black_box(value).walk(black_box(&mut sum));
        sum.0
    });
    cases.add(row, "facet", leaves, move |_| sum_facet(black_box(peek)));
    cases.add(row, "bevy", leaves, move |_| sum_bevy(black_box(bevy)));
    cases.add(row, "valuable", leaves, move |_| {
        let mut sum = SumValuable(0);
        black_box(valuable).visit(black_box(&mut sum));
        sum.0
    });

    let row = "deep equality, per leaf";
    cases.add(row, "ours", leaves, move |_| black_box(value).deep_equal(other).unwrap().into());
    cases.add(row, "facet", leaves, move |_| equal_facet(black_box(peek), other_peek).into());
    cases.add(row, "bevy", leaves, move |_| {
        black_box(bevy).reflect_partial_eq(other_bevy).unwrap().into()
    });
}

fn calls(cases: &mut Cases) {
    let (row, method) = (
        "call a two-argument method",
        value_of(leak(ours::record(1))).method_by_name("add").unwrap(),
    );
    cases.repeat(row, "ours", move |_| {
        let (a, b) = black_box((1i64, 2i64));
        black_box(&method)
            .call(black_box(&[value_of(&a), value_of(&b)]))
            .unwrap()
            .value()
            .int()
            .unwrap() as u64
    });
    let (function, record) = (by_bevy::Record::add.into_function(), by_bevy::record(1));
    cases.repeat(row, "bevy", move |_| {
        let arguments = ArgList::new()
            .with_ref(&record)
            .with_owned(black_box(1i64))
            .with_owned(black_box(2i64));
        *black_box(&function)
            .call(arguments)
            .unwrap()
            .unwrap_owned()
            .try_downcast_ref::<i64>()
            .unwrap() as u64
    });
}

fn functions(cases: &mut Cases) {
    let pair = || ArgList::new().with_owned(black_box(1i32)).with_owned(black_box(2i32));
    let (row, function) = (
        "call a constructor, and keep the result",
        Builder::of::<ours::Record>().function("tiny").unwrap(),
    );
    cases.repeat(row, "ours", move |_| {
        let (x, y) = black_box((1i32, 2i32));
        let made = black_box(&function).call(black_box(&[value_of(&x), value_of(&y)])).unwrap();
        made.into_static().unwrap().take::<ours::Tiny>().unwrap().y as u64
    });
    let function = by_bevy::Record::tiny.into_function();
    cases.repeat(row, "bevy", move |_| {
        black_box(&function)
            .call(pair())
            .unwrap()
            .unwrap_owned()
            .try_take::<by_bevy::Tiny>()
            .unwrap()
            .y as u64
    });

    type Sum = Box<dyn Fn(i32, i32) -> i32 + Send + Sync>;
    let offset = black_box(3);
    let made = Builder::of::<Sum>()
        .make_func(move |all| Owned::new(offset + all[1].int().unwrap() as i32));
    let info =
        SignatureInfo::anonymous().with_arg::<i32>("a").with_arg::<i32>("b").with_return::<i32>();
    let made_by_bevy =
        DynamicFunction::new(move |mut all| Ok((offset + all.pop::<i32>()?).into_return()), info);
    let closures: [(_, Sum, _); 2] = [
        (
            "call a closure",
            Box::new(move |_, b| offset + b),
            (move |_: i32, b: i32| offset + b).into_function(),
        ),
        ("call a closure made at run time", made.unwrap().take().unwrap(), made_by_bevy),
    ];
    for (row, closure, function) in closures {
        cases.repeat(row, "ours", move |_| {
            let (a, b) = black_box((1i32, 2i32));
            value_of(black_box(&closure))
                .call(black_box(&[value_of(&a), value_of(&b)]))
                .unwrap()
                .value()
                .int()
                .unwrap() as u64
        });
        cases.repeat(row, "bevy", move |_| {
            *black_box(&function)
                .call(pair())
                .unwrap()
                .unwrap_owned()
                .try_downcast_ref::<i32>()
                .unwrap() as u64
        });
    }

    let row = "take a tuple apart";
    cases.repeat(row, "ours", |_| {
        Owned::new(black_box((1u8, 2u64))).into_fields().unwrap().len() as u64
    });
    cases.repeat(row, "bevy", |_| {
        let tuple: Box<dyn bevy_reflect::tuple::Tuple> = black_box(Box::new((1u8, 2u64)));
        tuple.drain().len() as u64
    });
}

fn copies_by_name(cases: &mut Cases) {
    let update = &*leak(Update {
        name: "Ada Lovelace".into(),
        balance: 7,
        score: 0.5,
        age: 36,
        active: true,
    });
    let (row, mut record) = ("copy five fields by name", ours::record(1));
    cases.repeat(row, "ours", move |_| {
        value_of_mut(black_box(&mut record)).assign_from(value_of(black_box(update))).unwrap();
        record.balance as u64
    });
    let mut record = by_bevy::record(1);
    cases.repeat(row, "bevy", move |_| {
        black_box(&mut record as &mut dyn PartialReflect).try_apply(black_box(update)).unwrap();
        record.balance as u64
    });
}

/// Work that writes text with `format_args!`.
#[macro_export]
macro_rules! writes {
    ($($arguments:tt)*) => {
        move |text: &mut String| write!(text, $($arguments)*).is_ok().into()
    };
}

fn printing(cases: &mut Cases) {
    let (list, derived, peek) =
        (ours::list(COUNT), plain::list(COUNT), Peek::new(by_facet::list(COUNT)));
    let bevy: &dyn PartialReflect = by_bevy::list(COUNT);

    let row = "{:?} of a record";
    cases.add(row, "ours", COUNT, writes!("{:?}", reflect_fmt::debug(black_box(list))));
    cases.add(row, "ours, in std's Vec", COUNT, writes!("{:?}", black_box(list)));
    cases.add(row, "std", COUNT, writes!("{:?}", black_box(derived)));
    cases.add(row, "bevy", COUNT, writes!("{:?}", black_box(bevy))).has_own_format = true;

    let (row, mine, theirs) =
        ("{:?} of an order", &*leak(orders::ours::list()), &*leak(orders::plain::list()));
    cases.add(row, "ours", orders::COUNT, writes!("{:?}", black_box(mine)));
    cases
        .add(row, "ours, in std's Vec", orders::COUNT, writes!("{:?}", black_box(&mine.0)))
        .has_own_format = true;
    cases.add(row, "std", orders::COUNT, writes!("{:?}", black_box(theirs)));

    let row = "{:#?} of an order";
    cases.add(row, "ours", orders::COUNT, writes!("{:#?}", black_box(mine)));
    cases.add(row, "std", orders::COUNT, writes!("{:#?}", black_box(theirs)));

    let row = "{:#?} of a record";
    cases.add(row, "ours", COUNT, writes!("{:#?}", reflect_fmt::debug(black_box(list))));
    cases.add(row, "ours, in std's Vec", COUNT, writes!("{:#?}", black_box(list)));
    cases.add(row, "std", COUNT, writes!("{:#?}", black_box(derived)));
    cases.add(row, "bevy", COUNT, writes!("{:#?}", black_box(bevy))).has_own_format = true;

    let (row, printer) = (
        "pretty of a record",
        facet_pretty::PrettyPrinter::new().with_colors(facet_pretty::ColorMode::Never),
    );
    cases.add(row, "ours", COUNT, writes!("{}", reflect_fmt::pretty(black_box(list)).unlimited()));
    cases.add(
        row,
        "ours, with std's Debug",
        COUNT,
        writes!("{}", reflect_fmt::pretty(black_box(derived)).unlimited()),
    );
    cases
        .add(row, "facet", COUNT, move |_| printer.format_peek(black_box(peek)).len() as u64)
        .has_own_format = true;

    let row = "%+v of a record";
    cases.add(row, "ours", COUNT, move |text| {
        reflect_fmt::fprintf!(text, "%+v", *black_box(list)).is_ok().into()
    });
    cases.add(row, "ours, with std's Debug", COUNT, move |text| {
        reflect_fmt::fprintf!(text, "%+v", *black_box(derived)).is_ok().into()
    });
}

fn write_json(value: &impl serde::Serialize, text: &mut String) -> u64 {
    *text = serde_json::to_string(black_box(value)).unwrap();
    1
}

fn json(cases: &mut Cases) {
    let (list, derived, faceted, bevy) =
        (ours::list(COUNT), plain::list(COUNT), by_facet::list(COUNT), by_bevy::list(COUNT));
    let registry = leak(TypeRegistry::new());
    registry.register::<Vec<by_bevy::Record>>();
    let (registry, source) = (&*registry, &**leak(serde_json::to_string(derived).unwrap()));

    let row = "json for logs, per record";
    cases.add(row, "ours", COUNT, writes!("{}", reflect_fmt::json(black_box(list))));
    cases.add(
        row,
        "ours, with std's Debug",
        COUNT,
        writes!("{}", reflect_fmt::json(black_box(derived))),
    );
    cases.add(row, "serde", COUNT, move |text| write_json(derived, text));

    let row = "JSON write, per record";
    cases.add(row, "ours", COUNT, move |text| write_json(&value_of(list), text));
    cases.add(row, "serde", COUNT, move |text| write_json(derived, text));
    cases.add(row, "bevy", COUNT, move |text| {
        write_json(&TypedReflectSerializer::new(bevy, registry), text)
    });
    cases
        .add(row, "facet", COUNT, move |text| {
            *text = facet_json::to_string(black_box(faceted)).unwrap();
            1
        })
        .has_own_format = true;

    macro_rules! read {
        ($contender:literal, $module:ident, |$json:pat_param| $read:expr) => {
            cases.add("JSON read, per record", $contender, COUNT, move |_| {
                let $json = &mut serde_json::Deserializer::from_str(black_box(source));
                let records: Vec<$module::Record> = $read;
                records.iter().map(|record| record.id + record.email.len() as u64).sum()
            });
        };
    }
    read!("ours", ours, |json| reflect_core::serde::from_deserializer(json).unwrap());
    read!("serde", plain, |json| serde::Deserialize::deserialize(json).unwrap());
    read!("facet", by_facet, |_| facet_json::from_str(source).unwrap());
    read!("bevy", by_bevy, |json| {
        let dynamic = TypedReflectDeserializer::of::<Vec<by_bevy::Record>>(registry)
            .deserialize(json)
            .unwrap();
        FromReflect::from_reflect(&*dynamic).unwrap()
    });
}

/// The same work on records that have enums, options and lists.
fn on_orders(cases: &mut Cases) {
    use orders::{COUNT, by_bevy, ours, plain};
    let ([list, other], [bevy, other_bevy]) =
        ([(); 2].map(|()| &*leak(ours::list().0)), [(); 2].map(|()| &*leak(by_bevy::list().0)));
    let (derived, registry) = (&*leak(plain::list().0), leak(TypeRegistry::new()));
    registry.register::<Vec<by_bevy::Order>>();
    let registry = &*registry;

    let row = "deep equality of an order";
    cases.add(row, "ours", COUNT, move |_| {
        reflect_core::deep_equal(black_box(list), other).unwrap().into()
    });
    cases.add(row, "bevy", COUNT, move |_| {
        black_box(bevy).reflect_partial_eq(other_bevy).unwrap().into()
    });

    let row = "deep copy of an order";
    cases.add(row, "ours", COUNT, move |_| {
        black_box(value_of(list)).deep_copy().unwrap().value().len().unwrap() as u64
    });
    cases.add(row, "bevy", COUNT, move |_| {
        let copy = black_box(bevy).reflect_clone().unwrap();
        copy.downcast_ref::<Vec<by_bevy::Order>>().unwrap().len() as u64
    });

    let row = "JSON write, per order";
    cases.add(row, "ours", COUNT, move |text| write_json(&value_of(list), text));
    cases.add(row, "serde", COUNT, move |text| write_json(derived, text));
    cases.add(row, "bevy", COUNT, move |text| {
        write_json(&TypedReflectSerializer::new(bevy, registry), text)
    });

    // As another program would write it: the keys are sorted, so they are not in the fields' order.
    let source = &**leak(serde_json::to_value(derived).unwrap().to_string());
    macro_rules! read {
        ($contender:literal, $module:ident, |$json:ident| $read:expr) => {
            cases.add("JSON read, per order", $contender, COUNT, move |_| {
                let $json = &mut serde_json::Deserializer::from_str(black_box(source));
                let orders: Vec<$module::Order> = $read;
                orders.iter().map(|order| order.id + order.lines.len() as u64).sum()
            });
        };
    }
    read!("ours", ours, |json| reflect_core::serde::from_deserializer(json).unwrap());
    read!("serde", plain, |json| serde::Deserialize::deserialize(json).unwrap());
    read!("bevy", by_bevy, |json| {
        let seed = TypedReflectDeserializer::of::<Vec<by_bevy::Order>>(registry);
        FromReflect::from_reflect(&*seed.deserialize(json).unwrap()).unwrap()
    });
}
