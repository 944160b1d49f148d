//! The output colours. They come from the terminal's palette, so they suit light and dark themes.

use anstream::stream::RawStream;
use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};

pub(crate) const PLAIN: Style = Style::new();
pub(crate) const NAME: Style = AnsiColor::Yellow.on_default();
pub(crate) const FIELD: Style = AnsiColor::BrightBlue.on_default();
pub(crate) const SCALAR: Style = AnsiColor::Cyan.on_default();
pub(crate) const STRING: Style = AnsiColor::Green.on_default();
pub(crate) const MARKER: Style = AnsiColor::Magenta.on_default();
pub(crate) const NOTE: Style = Style::new().dimmed();
#[cfg(feature = "diff")]
pub(crate) const OLD: Style = AnsiColor::Red.on_default();
#[cfg(feature = "diff")]
pub(crate) const NEW: Style = AnsiColor::Green.on_default();

/// Whether to use colour: the user's choice if there is one, or else the stream's default.
pub(crate) fn is_wanted(chosen: Option<bool>, stream: &impl RawStream) -> bool {
    chosen.unwrap_or_else(|| AutoStream::choice(stream) != ColorChoice::Never)
}
