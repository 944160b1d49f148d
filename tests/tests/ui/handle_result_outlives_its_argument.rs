use reflect_core::value_of;

fn main() {
    let trim: fn(&str) -> &str = str::trim;
    let result = {
        let text = String::from(" a ");
        value_of(&trim).call(&[value_of(&text)]).unwrap()
    };
    result.ty();
}
