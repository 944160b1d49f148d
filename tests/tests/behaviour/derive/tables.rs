//! A derived table reports the same names, offsets and discriminants as the compiler.

use std::collections::{HashMap, HashSet};
use std::marker::PhantomData;
use std::mem::offset_of;

use reflect_core::{ErrorKind, Kind, Reflect, Style, Type, type_of, value_of};
use reflect_tests::{message, refusal};

/// A "quoted" C:\path
#[doc = concat!("made ", "up")]
#[derive(Reflect)]
#[reflect(tag(table = "students"))]
struct Student {
    /// The full name.
    #[reflect(tag(json = "fullName,omitempty", r#type = "", escaped = "a\"\n\u{e9}"))]
    pub name: String,
    #[doc = r#"raw "x""#]
    #[doc = "a\n\u{e9}"]
    #[doc(hidden)]
    pub age: u8,
    note: (u16, u64),
}

#[test]
fn fields_have_the_compilers_offsets() {
    let fields: Vec<_> = type_of::<Student>()
        .fields()
        .unwrap()
        .map(|f| (f.name(), f.ty(), f.offset(), f.is_exported()))
        .collect();
    assert_eq!(
        fields,
        [
            ("name", type_of::<String>(), offset_of!(Student, name), true),
            ("age", type_of::<u8>(), offset_of!(Student, age), true),
            ("note", type_of::<(u16, u64)>(), offset_of!(Student, note), false),
        ]
    );
    assert_eq!(
        type_of::<(u8, u64, u16)>().field(2).unwrap().offset(),
        offset_of!((u8, u64, u16), 2)
    );
    let ty = type_of::<Student>();
    assert_eq!(
        (ty.size(), ty.align(), ty.field_align()),
        (size_of::<Student>(), align_of::<Student>(), align_of::<Student>())
    );
}

#[test]
fn tables_are_read_in_const_context() {
    const TYPE: &Type = type_of::<Student>();
    const AGE: (&str, usize, Option<&str>) = match (TYPE.field(1), TYPE.field(0)) {
        (Ok(age), Ok(name)) => (age.name(), age.offset(), name.tag("json")),
        _ => panic!(),
    };
    const HEADER: (Kind, &str, usize) = (TYPE.kind(), TYPE.name(), TYPE.size());
    assert_eq!(AGE, ("age", offset_of!(Student, age), Some("fullName,omitempty")));
    assert_eq!(HEADER, (Kind::Struct, "Student", size_of::<Student>()));
}

#[test]
fn tags_and_docs_come_through_unchanged() {
    let (ty, name) = (type_of::<Student>(), type_of::<Student>().field(0).unwrap());
    assert_eq!(
        [name.tag("type"), name.tag("escaped"), name.tag("xml")],
        [Some(""), Some("a\"\né"), None]
    );
    assert_eq!((ty.tag("table"), ty.tags().len(), name.tags().len()), (Some("students"), 1, 3));
    assert_eq!(ty.doc(), "A \"quoted\" C:\\path\nmade up");
    let docs: Vec<_> = ty.fields().unwrap().map(|field| field.doc()).collect();
    assert_eq!(docs, ["The full name.", "raw \"x\"\na\né", ""]);
}

#[test]
fn names_are_rusts() {
    let ty = type_of::<Student>();
    assert_eq!(
        (ty.name(), ty.pkg_path(), ty.style()),
        ("Student", module_path!(), Some(Style::Named))
    );
    assert_eq!(
        type_of::<HashMap<String, Vec<Student>>>().to_string(),
        "HashMap<String, Vec<behaviour::derive::tables::Student>>"
    );
    assert_eq!(format!("{:>12}|", type_of::<&[u8; 2]>()), "    &[u8; 2]|");
    assert_eq!(
        [type_of::<&u8>().name(), type_of::<[u8]>().name(), type_of::<u8>().name()],
        ["", "", "u8"]
    );
}

#[test]
fn containers_tell_their_parts() {
    let map = type_of::<HashMap<u8, [i16; 3]>>();
    assert_eq!(map.key().unwrap(), type_of::<u8>());
    assert_eq!(map.elem().unwrap().len().unwrap(), 3);
    assert_eq!(map.elem().unwrap().elem().unwrap().bits().unwrap(), 16);
    assert_eq!(type_of::<HashSet<char>>().elem().unwrap().kind(), Kind::Char);
    assert_eq!(refusal(type_of::<bool>().bits()), ErrorKind::WrongKind);
    assert_eq!(
        message(type_of::<Student>().field(3)),
        "`field` on `behaviour::derive::tables::Student`: 3 is out of range: there are 3"
    );
}

#[test]
fn identity_has_the_parameters_and_not_the_name() {
    #[derive(Reflect)]
    struct Id<T, const N: usize>(pub u32, PhantomData<T>);
    assert_ne!(type_of::<Id<u8, 1>>(), type_of::<Id<i8, 1>>());
    assert_ne!(type_of::<Id<u8, 1>>(), type_of::<Id<u8, 2>>());
    assert_ne!(type_of::<fn(&u8)>(), type_of::<fn(&'static u8)>());

    let first = {
        #[derive(Reflect)]
        struct Twin;
        type_of::<Twin>()
    };
    #[derive(Reflect)]
    struct Twin;
    assert_eq!(first.to_string(), type_of::<Twin>().to_string());
    assert_ne!(first, type_of::<Twin>());

    // One table was made in another crate.
    let theirs = type_of::<reflect_tests::Link>().field(0).unwrap().ty();
    assert_eq!(HashSet::from([theirs, type_of::<Option<Box<reflect_tests::Link>>>()]).len(), 1);
}

#[test]
fn relations_follow_go() {
    #[derive(Reflect)]
    struct MyInt(pub i32);
    let converts = |from: &'static Type, to| from.convertible_to(to);
    assert!(
        converts(type_of::<i32>(), type_of::<MyInt>())
            && !type_of::<i32>().assignable_to(type_of::<MyInt>())
    );
    assert!(converts(type_of::<Vec<u8>>(), type_of::<[u8; 9]>()));
    assert!(!converts(type_of::<Vec<MyInt>>(), type_of::<Vec<i32>>()));
    assert!(
        !converts(type_of::<bool>(), type_of::<i32>())
            && !converts(type_of::<String>(), type_of::<i32>())
    );
    assert!(
        !converts(type_of::<f64>(), type_of::<String>())
            && !converts(type_of::<f64>(), type_of::<num_complex::Complex64>())
    );
    assert!(
        type_of::<(u8, String, Box<Vec<u8>>)>().comparable()
            && !type_of::<(u8, Vec<u8>)>().comparable()
    );

    let f32 = type_of::<f32>();
    assert_eq!(
        [1e300, f64::INFINITY, 1e-300].map(|number| f32.overflow_float(number).unwrap()),
        [true, false, false]
    );
    assert_eq!(
        [127, 128, -128, -129].map(|number| type_of::<i8>().overflow_int(number).unwrap()),
        [false, true, false, true]
    );
    assert!(type_of::<u8>().overflow_uint(257).unwrap());
}

#[test]
fn discriminants_are_apart_from_indices() {
    const BASE: u64 = 1 << 63;
    macro_rules! four {
        () => {
            1 << 2
        };
    }
    #[derive(Reflect)]
    #[repr(u64)]
    enum Op {
        A = BASE,
        B,
        C(u8) = four!(),
        D = u64::MAX,
    }
    #[derive(Reflect)]
    #[repr(i8)]
    enum Sign {
        Neg = -1,
        Zero,
    }
    #[derive(Reflect)]
    #[repr(u128)]
    enum Wide {
        Fits = i128::MAX as u128,
        Beyond,
    }
    #[derive(Reflect)]
    #[reflect(remote = Wide)]
    #[repr(u128)]
    enum WideDescription {
        Fits,
        Beyond,
    }
    let described = reflect_core::value_described::<WideDescription, _>(&Wide::Beyond);
    assert_eq!(described.variant().unwrap().discriminant(), None);
    let all = |ty: &'static Type| {
        ty.variants().unwrap().map(|variant| variant.discriminant()).collect::<Vec<_>>()
    };
    assert_eq!(
        all(type_of::<Op>()),
        [BASE, BASE + 1, 4, u64::MAX].map(|number| Some(number.into()))
    );
    assert_eq!(all(type_of::<Sign>()), [Some(Sign::Neg as i128), Some(Sign::Zero as i128)]);
    assert_eq!(all(type_of::<Wide>()), [Some(i128::MAX), None]);
    assert_eq!(all(type_of::<Result<u8, u8>>()), [None, None]);
    assert_eq!(value_of(&Op::D).variant().unwrap().index(), 3);
}

#[test]
fn every_name_is_found_and_no_other() {
    macro_rules! wide {
        ($($name:ident)*) => {{
            #[derive(Reflect)]
            struct Wide { $($name: u8),* }
            (type_of::<Wide>(), [$(stringify!($name)),*])
        }};
    }
    let (ty, names) = wide!(a b ab ba abc abcd abcde abcdefgh abcdefghi é 名前 channel_001_enabled channel_002_enabled
        a_very_long_name_with_1_in_the_middle_of_it a_very_long_name_with_2_in_the_middle_of_it);
    for (index, name) in names.into_iter().enumerate() {
        assert_eq!(ty.field_by_name(name).unwrap().index().collect::<Vec<_>>(), [index]);
        assert_eq!(refusal(ty.field_by_name(&format!("{name}_"))), ErrorKind::NotFound);
    }
    for miss in ["", "channel_003_enabled", "a_very_long_name_with_3_in_the_middle_of_it"] {
        assert_eq!(refusal(ty.field_by_name(miss)), ErrorKind::NotFound);
    }
}

#[test]
fn a_miss_suggests_the_nearest_name_and_escapes_the_typo() {
    let miss = |name: &str| message(type_of::<Student>().field_by_name(name));
    assert!(miss("nmae").ends_with("no field `nmae`; did you mean `name`?"));
    assert!(miss("AGE").ends_with("did you mean `age`?"));
    assert!(miss("\x1b[2J").ends_with("no field `\\u{1b}[2J`; there is `name`, `age`, `note`"));
    assert!(miss(&"é".repeat(10_000)).len() < 200);
}

#[test]
fn every_name_of_a_wide_struct_is_found() {
    macro_rules! wide {
        ($($field:ident)*) => {
            #[derive(reflect_core::Reflect)]
            struct Wide { $($field: u8),* }
        };
    }
    wide!(a b c d e f g h i j k l m n o p q r s t u v w r#type é eight_by eight_byt a_name_of_more_than_sixteen_bytes);

    let wide = reflect_core::type_of::<Wide>();
    for field in wide.fields().unwrap() {
        assert_eq!(wide.field_by_name(field.name()).unwrap().name(), field.name());
        assert!(wide.field_by_name(&format!("{}_", field.name())).is_err());
    }
}

#[test]
fn a_generator_reads_arguments_tags_discriminants_and_pointers() {
    use std::collections::{BTreeSet, HashMap};

    use reflect_core::{Builder, PointerFamily, Reflect, Type, type_of, value_of};

    #[derive(Reflect, Debug, PartialEq)]
    #[reflect(tag(max = 0x10, step = -0.5, open, exact = false))]
    enum Level {
        Low = -1,
        High = 5,
    }
    assert_eq!(
        type_of::<Level>().tags(),
        [("max", "16"), ("step", "-0.5"), ("open", ""), ("exact", "false")]
    );
    let level = |number| {
        Builder::of::<Level>().from_discriminant(number).and_then(|it| it.take::<Level>()).ok()
    };
    assert_eq!([-1, 5, 0].map(level), [Some(Level::Low), Some(Level::High), None]);

    let arguments = |ty: &'static Type| {
        ty.type_args().map(|it| it.unwrap().to_string()).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(arguments(type_of::<HashMap<u8, Vec<char>>>()), "u8 Vec<char>");
    assert_eq!(arguments(type_of::<Result<u8, i8>>()), "u8 i8");
    assert_eq!(arguments(type_of::<BTreeSet<u8>>()), "u8");
    assert_eq!(
        [type_of::<Level>(), type_of::<(u8, u8)>(), type_of::<String>()].map(arguments),
        ["", "", ""]
    );

    let pointers = [
        type_of::<&u8>(),
        type_of::<std::rc::Rc<u8>>(),
        type_of::<std::borrow::Cow<'_, str>>(),
        type_of::<u8>(),
    ];
    let families =
        [Some(PointerFamily::Ref), Some(PointerFamily::Rc), Some(PointerFamily::Cow), None];
    assert_eq!(pointers.map(Type::pointer_family), families);
    let map = HashMap::<u8, u8>::with_capacity(100);
    assert_eq!(value_of(&map).cap().unwrap(), map.capacity());
}
