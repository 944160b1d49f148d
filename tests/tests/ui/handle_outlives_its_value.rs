fn main() {
    let handle = {
        let number = 1;
        reflect_core::value_of(&number)
    };
    handle.kind();
}
