//! Draws the coloured text on standard input as a picture, for the README.

use std::io::{Result, read_to_string, stdin};

fn main() -> Result<()> {
    print!("{}", anstyle_svg::Term::new().render_svg(&read_to_string(stdin())?));
    Ok(())
}
