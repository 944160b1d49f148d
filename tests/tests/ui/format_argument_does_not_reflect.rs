struct Plain;

fn main() {
    reflect_fmt::sprintf!("%v", Plain);
}
