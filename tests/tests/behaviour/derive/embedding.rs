//! `#[reflect(embed)]` promotes fields by the same rules as Go's embedding.

use reflect_core::ErrorKind::{Ambiguous, Nil, NotFound, Unexported};
use reflect_core::{Reflect, type_of, value_of, value_of_mut};
use reflect_tests::{message, refusal};

#[derive(Reflect, Default)]
struct Base {
    pub id: u8,
    pub shadowed: u8,
}

#[derive(Reflect, Default)]
struct Left {
    #[reflect(embed)]
    pub base: Base,
    pub left: u8,
}

#[derive(Reflect, Default)]
struct Right {
    #[reflect(embed)]
    pub base: Base,
    pub right: u8,
}

#[derive(Reflect, Default)]
struct Diamond {
    #[reflect(embed)]
    pub l: Left,
    #[reflect(embed)]
    pub r: Option<Box<Right>>,
    pub shadowed: u16,
}

#[test]
fn the_shallowest_match_wins_and_a_tie_is_ambiguous() {
    let ty = type_of::<Diamond>();
    let index = |name| ty.field_by_name(name).map(|field| field.index().collect::<Vec<_>>());
    assert_eq!([index("shadowed").unwrap(), index("right").unwrap()], [vec![2], vec![1, 1]]);
    assert_eq!(
        [refusal(index("id")), refusal(index("base")), refusal(index("nope"))],
        [Ambiguous, Ambiguous, NotFound]
    );
    assert!(message(index("rihgt")).ends_with("did you mean `right`?"));
    assert_eq!(ty.field_by_index(&[1, 0, 0]).unwrap().name(), "id");
    assert_eq!(ty.field_by_name_func(|name| name.starts_with("ri")).unwrap().name(), "right");
    assert_eq!(refusal(ty.field_by_name_func(|name| name.len() == 1)), Ambiguous);
    let visible: Vec<_> = ty.visible_fields().unwrap().iter().map(|field| field.name()).collect();
    assert_eq!(
        (visible, ty.num_field().unwrap()),
        (vec!["l", "left", "r", "right", "shadowed"], 3)
    );
}

#[test]
fn a_nil_embedded_pointer_is_an_error() {
    let mut diamond = Diamond::default();
    assert_eq!(
        [
            refusal(value_of(&diamond).field_by_name("right")),
            refusal(value_of(&diamond).field_by_index(&[1, 1]))
        ],
        [Nil; 2]
    );
    diamond.r = Some(Box::default());
    value_of_mut(&mut diamond).field_by_name("right").unwrap().set(7u8).unwrap();
    assert_eq!(diamond.r.unwrap().right, 7);
}

#[test]
fn embedding_grants_no_access() {
    #[derive(Reflect, Default)]
    struct Outer(#[reflect(embed)] Base);
    assert_eq!(
        refusal(value_of_mut(&mut Outer::default()).field_by_name("id").unwrap().set(1u8)),
        Unexported
    );
}

#[test]
fn a_struct_may_embed_itself() {
    #[derive(Reflect)]
    struct Chain {
        #[reflect(embed)]
        next: Option<Box<Chain>>,
    }
    assert_eq!(refusal(type_of::<Chain>().field_by_name("other")), NotFound);
    assert_eq!(type_of::<Chain>().visible_fields().unwrap().len(), 1);
}
