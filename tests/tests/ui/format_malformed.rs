use reflect_fmt::sprintf;

fn main() {
    sprintf!("100%");
    sprintf!("%z", 1);
    sprintf!("%d %s", 1);
    sprintf!("%d", 1, 2);
    sprintf!("%[2]d", 1);
    sprintf!("%2000000d", 1);
}
