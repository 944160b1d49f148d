fn main() {
    let typed_by_a_user = String::from("%d");
    reflect_fmt::sprintf!(&typed_by_a_user);
}
