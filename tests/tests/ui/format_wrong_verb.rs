use reflect_fmt::sprintf;

fn main() {
    sprintf!("%d", "text");
    sprintf!("%s", 1.5);
    sprintf!("%*d", true, 1);
}
