use reflect_core::value_of_mut;

fn main() {
    let mut list = Some(vec![String::new()]);
    let mut root = value_of_mut(&mut list);
    let mut first = root.reborrow().path("[0]").unwrap();
    root.set(None::<Vec<String>>).unwrap();
    first.set(String::new()).unwrap();

    let (mut a, mut b) = (value_of_mut(&mut list), value_of_mut(&mut list));
    let _ = (a.set_zero(), b.set_zero());
}
