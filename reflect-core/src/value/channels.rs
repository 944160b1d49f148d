//! The ends of `std::sync::mpsc` channels.

use core::fmt;

use super::Value;
use crate::error::Error;
use crate::ptr::Owned;

/// A value that could not be sent, with the reason.
#[derive(Debug)]
pub struct SendError<'a> {
    /// Why it was not sent.
    pub error: Error,
    /// The value, unchanged.
    pub value: Owned<'a>,
}

impl fmt::Display for SendError<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.error.fmt(f)
    }
}

impl core::error::Error for SendError<'_> {}

impl From<SendError<'_>> for Error {
    fn from(failed: SendError<'_>) -> Error {
        failed.error
    }
}

#[expect(clippy::result_large_err, reason = "the error hands the value back")]
impl Value<'_> {
    /// Sends on a channel, waiting while a bounded one is full.
    pub fn send<'v>(self, value: Owned<'v>) -> Result<(), SendError<'v>> {
        self.0.send(&"send", value, true).map_err(|(error, value)| SendError { error, value })
    }

    /// Sends on a channel, unless it is full.
    pub fn try_send<'v>(self, value: Owned<'v>) -> Result<(), SendError<'v>> {
        self.0.send(&"try_send", value, false).map_err(|(error, value)| SendError { error, value })
    }

    /// Receives from a channel, waiting while it is empty.
    pub fn recv(self) -> Result<Owned<'static>, Error> {
        self.0.receive(&"recv", true)
    }

    /// Receives from a channel, unless it is empty.
    pub fn try_recv(self) -> Result<Owned<'static>, Error> {
        self.0.receive(&"try_recv", false)
    }
}
