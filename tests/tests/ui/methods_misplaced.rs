#[reflect_core::methods]
struct NotAnImpl;

#[reflect_core::methods]
impl Clone for NotAnImpl {
    fn clone(&self) -> Self {
        NotAnImpl
    }
}

#[reflect_core::interface]
impl NotAnImpl {}

#[reflect_core::interface(krate = x)]
trait Generic<T> {
    type Item;
}

fn main() {}
