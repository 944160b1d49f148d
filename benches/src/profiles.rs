//! A record with a list and a small hash map.

use std::collections::HashMap;
use std::fmt::Write;
use std::hint::black_box;

use bevy_reflect::PartialReflect;
use reflect_core::value_of;

use crate::measure::Cases;
use crate::records::leak;

const COUNT: usize = 2000;

macro_rules! profiles {
    ($($module:ident: $($derive:path),*;)*) => {$(
        mod $module {
            #[derive($($derive),*)]
            pub struct Profile {
                pub id: u64,
                pub name: String,
                pub scores: Vec<u32>,
                pub labels: super::HashMap<String, String>,
            }

            /// The Go program builds the same values.
            pub fn list() -> &'static Vec<Profile> {
                let profile = |n: u32| Profile {
                    id: u64::from(n) * 7919,
                    name: format!("User number {n}"),
                    scores: vec![n, n % 7, n * 31],
                    labels: (0..=n % 2).map(|key| (format!("key{key}"), format!("value {n}"))).collect(),
                };
                super::leak((0..super::COUNT as u32).map(profile).collect())
            }
        }
    )*};
}

profiles! {
    ours: reflect_core::Reflect, reflect_fmt::Debug;
    plain: reflect_core::Reflect, Debug;
    by_bevy: bevy_reflect::Reflect;
}

pub fn add(cases: &mut Cases) {
    let (list, other, derived) = (ours::list(), ours::list(), plain::list());
    let (bevy, other_bevy) = (by_bevy::list(), by_bevy::list());

    let row = "%+v of a profile";
    cases.add(row, "ours", COUNT, move |text| {
        reflect_fmt::fprintf!(text, "%+v", *black_box(list)).is_ok().into()
    });
    cases.add(row, "ours, with std's Debug", COUNT, move |text| {
        reflect_fmt::fprintf!(text, "%+v", *black_box(derived)).is_ok().into()
    });

    let row = "deep equality of a profile";
    cases.add(row, "ours", COUNT, move |_| {
        reflect_core::deep_equal(black_box(list), other).unwrap().into()
    });
    cases.add(row, "bevy", COUNT, move |_| {
        black_box(bevy).reflect_partial_eq(other_bevy).unwrap().into()
    });

    let row = "deep copy of a profile";
    cases.add(row, "ours", COUNT, move |_| {
        black_box(value_of(list)).deep_copy().unwrap().value().len().unwrap() as u64
    });
    cases.add(row, "bevy", COUNT, move |_| {
        black_box(bevy)
            .reflect_clone()
            .unwrap()
            .downcast_ref::<Vec<by_bevy::Profile>>()
            .unwrap()
            .len() as u64
    });
}
