fn main() {
    reflect_core::value_of(&1).set_int(2);
}
