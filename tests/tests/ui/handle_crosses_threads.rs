fn assert_send<T: Send>() {}

fn main() {
    assert_send::<reflect_core::Value<'static>>();
}
