use reflect_core::{Reflect, value_of};

#[derive(Reflect)]
struct Sink<'a> {
    pub put: fn(&'a u32),
}

fn main() {
    let sink: Sink<'static> = Sink { put: |_| {} };
    let local = 7;
    (value_of(&sink).interface::<Sink<'_>>().unwrap().put)(&local);
}
