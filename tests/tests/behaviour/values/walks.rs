//! The public building blocks for printers work: visitors, comparisons, views and the text buffer.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt::Write;
use std::rc::Rc;

use reflect_core::__printers::Guards;
use reflect_core::__printers::ShortText;
use reflect_core::__printers::Sides;
use reflect_core::__printers::TextBuffer;
use reflect_core::{
    Absent, Comparison, Field, Mismatch, Node, Part, Reflect, Scalar, Value, ValueMut, ViewMut,
    Visitor, value_of, value_of_mut,
};
use reflect_tests::on_small_stack;

#[derive(Reflect, Default)]
struct Rich {
    pub map: BTreeMap<u8, Option<String>>,
    #[reflect(redact)]
    pub secret: (u8, u8),
    pub ring: RefCell<Option<Rc<Rich>>>,
    held: RefCell<u8>,
}

#[derive(Reflect)]
enum Nest {
    In(Box<Nest>),
    Core(Rc<Rich>),
}

/// Writes down all that it is told.
struct Log(String);

impl Visitor for Log {
    type Level = ();

    fn scalar(&mut self, scalar: Scalar<'_>, _: &Value<'_>) {
        _ = write!(self.0, "{scalar:?}");
    }

    fn open(&mut self, _: Node, value: &Value<'_>) -> Option<()> {
        write!(self.0, "{}(", value.ty().name()).ok()
    }

    fn part(&mut self, (): &mut (), index: usize, field: Option<Field>) -> bool {
        write!(self.0, " {index}{}:", field.map_or("", Field::name)).is_ok()
    }

    fn close(&mut self, (): (), _: &Value<'_>) {
        self.0.push(')');
    }

    fn absent(&mut self, why: Absent, _: &Value<'_>) {
        self.0 += match why {
            Absent::Redacted => "redacted",
            Absent::Cycle(_) => "cycle",
            _ => "refused",
        };
    }
}

#[test]
fn a_visitor_is_told_the_same_at_every_depth() {
    const CORE: &str = "Nest( 00:Rich( 0map:BTreeMap( 0:Uint(1) 1:Option( 0:String(\"a\"))) 1secret:redacted \
        2ring:RefCell( 0:Option( 0:cycle)) 3held:RefCell( 0:refused)))";
    on_small_stack(|| {
        let rich = Rc::new(Rich { map: [(1, Some("a".into()))].into(), ..Rich::default() });
        rich.ring.replace(Some(rich.clone()));
        let (_held, mut nest) = (rich.held.borrow_mut(), Nest::Core(rich.clone()));
        for depth in 0..400 {
            let mut log = Log(String::new());
            value_of(&nest).walk(&mut log);
            assert_eq!(log.0, "Nest( 00:".repeat(depth) + CORE + &")".repeat(depth));
            nest = Nest::In(nest.into());
        }
        while let Nest::In(inner) = nest {
            nest = *inner;
        }
        rich.ring.take();
    });
}

#[test]
fn a_visitor_that_sees_secrets_is_offered_a_formatted_scalar_at_every_depth() {
    #[derive(Reflect, reflect_fmt::Debug)]
    enum Chain {
        In(Box<Chain>),
        End(#[reflect(format = "***")] u32, std::sync::OnceLock<u8>),
    }
    struct Calls(String);
    impl Visitor for Calls {
        type Level = ();
        const SEES_REDACTED: bool = true;
        const SHOWS_FORMATS: bool = true;

        fn scalar(&mut self, _: Scalar<'_>, _: &Value<'_>) {
            self.0 += "scalar, ";
        }

        fn takes_over(&mut self, value: &Value<'_>) -> bool {
            self.0 += if value.is_redacted() { "offered, " } else { "" };
            value.is_redacted()
        }

        fn open(&mut self, _: Node, _: &Value<'_>) -> Option<()> {
            Some(())
        }

        fn absent(&mut self, why: Absent, _: &Value<'_>) {
            if let Absent::Refused(error) = why {
                self.0.extend(error.to_string().split(' ').next());
            }
        }
    }
    let mut chain = Chain::End(1234, Default::default());
    for depth in 0..400 {
        let mut calls = Calls(String::new());
        value_of(&chain).walk(&mut calls);
        assert_eq!(calls.0, "offered, `borrow`", "at {depth}");
        chain = Chain::In(chain.into());
    }
}

#[test]
fn a_comparison_gives_each_mismatch_with_the_way_to_it() {
    let (left, right) = ((1, vec![2, 3], [4, 5]), (9, vec![2], [4, 6]));
    let guards = Guards::default();
    let (mut comparison, mut found) =
        (Comparison::new(&guards, Sides::new(&left, &right)), Vec::new());
    while let Some(mismatch) = comparison.next() {
        let way = (0..comparison.depth()).map(|depth| match comparison.level(depth).part {
            Part::Field(field) => field.name().to_string(),
            other => format!("{other:?}"),
        });
        let (Mismatch::Differ(old, _) | Mismatch::Removed(old)) = mismatch else {
            panic!("{mismatch:?}")
        };
        found.push(format!("{} {}", way.collect::<String>(), old.int().unwrap()));
    }
    assert_eq!(found, ["0 1", "1Element(Some(1), None) 3", "2Element(Some(1), Some(1)) 5"]);
}

#[test]
fn a_mutable_view_gives_each_part_the_rights_of_a_step() {
    fn raise(value: ValueMut<'_>) {
        match value.view() {
            ViewMut::Scalar(mut leaf) => _ = leaf.set_uint(9),
            ViewMut::Struct(fields) | ViewMut::Enum(_, fields) => {
                fields.for_each(|(_, field)| raise(field))
            }
            ViewMut::Map(entries) => entries.for_each(|(_, value)| raise(value)),
            ViewMut::Pointer(target) | ViewMut::Option(Some(target)) => raise(target),
            _ => {}
        }
    }
    #[derive(Reflect, Debug, PartialEq)]
    enum Six {
        Of(u8, u16, u32, u64, Box<u8>, Rc<u8>, #[reflect(readonly)] u8),
    }
    let mut data = (Six::Of(1, 1, 1, 1, 1.into(), 1.into(), 1), BTreeMap::from([(1u8, Some(1u8))]));
    raise(value_of_mut(&mut data));
    assert_eq!(data, (Six::Of(9, 9, 9, 9, 9.into(), 1.into(), 1), [(1, Some(9))].into()));
}

#[test]
fn short_decimals_are_stds() {
    let around_powers =
        (0..8).flat_map(|power| [10u64.pow(power) - 1, 10u64.pow(power), 10u64.pow(power) + 1]);
    for number in (0..10_000_000).step_by(997).chain(around_powers) {
        let wanted = (number < 10_000_000).then(|| number.to_string());
        assert_eq!(ShortText::decimal(number).map(|short| short.as_str().to_string()), wanted);
    }
}

#[test]
fn a_text_buffer_keeps_pieces_of_any_length_in_order() {
    let (mut text, mut wanted, mut room) =
        (String::new(), String::new(), TextBuffer::<String>::ROOM);
    let (mut buffer, field) =
        (TextBuffer::new(&mut room, &mut text), value_of(&Rich::default()).ty().field(1).unwrap());
    for len in 0..600 {
        let piece: String = ('a'..='z').chain(['é']).cycle().take(len).collect();
        buffer.push(&piece);
        buffer.push_field(ShortText::new("<"), field, ShortText::new("1234567"));
        wanted += &format!("{piece}<secret1234567");
    }
    buffer.flush().unwrap();
    assert!(text == wanted);
}

#[test]
fn every_edge_back_to_a_deep_ancestor_is_a_cycle() {
    #[derive(Reflect, reflect_fmt::Debug, Default)]
    struct Node(RefCell<Vec<Rc<Node>>>);
    let last = Rc::<Node>::default();
    last.0.replace(vec![last.clone(), last.clone()]);
    let first = (0..40).fold(last.clone(), |next, _| Rc::new(Node(vec![next].into())));
    assert_eq!(format!("{first:?}").matches("<cycle>").count(), 2);
    last.0.take();
}
