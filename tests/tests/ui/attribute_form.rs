use reflect_core::Reflect;

#[derive(Reflect, Debug)]
struct BesideStd(#[reflect(format = "{:#x}")] u8);

#[derive(Reflect)]
struct Captures(#[reflect(format = "{}{OTHER}")] u8);

#[derive(Reflect)]
struct Redacted(#[reflect(redact, format = "{}")] u8);

#[derive(Reflect)]
#[reflect(transparent)]
struct TwoFields(u8, u8);

fn main() {}
