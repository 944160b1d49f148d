//! Sending and receiving on `std::sync::mpsc` channels.

use core::fmt;

use super::Value;
use crate::error::Error;
#[cfg(doc)]
use crate::error::ErrorKind;
use crate::ptr::Owned;

/// The error of [`Value::send`] and [`Value::try_send`]. It returns the unsent value to the caller.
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
    ///
    /// # Errors
    /// - [`ErrorKind::WrongKind`] if this is not a channel, and [`ErrorKind::WrongDirection`] if it
    ///   is a receiver.
    /// - [`ErrorKind::WrongType`] if `value` does not have the channel's element type.
    /// - [`ErrorKind::Closed`] if the receiver was dropped.
    /// - An [access error](Value#access-errors).
    pub fn send<'v>(self, value: Owned<'v>) -> Result<(), SendError<'v>> {
        self.0.send(&"send", value, true).map_err(|(error, value)| SendError { error, value })
    }

    /// Sends on a channel without waiting.
    ///
    /// # Errors
    /// [`ErrorKind::WouldBlock`] if the channel is full, and the errors of [`send`](Self::send).
    pub fn try_send<'v>(self, value: Owned<'v>) -> Result<(), SendError<'v>> {
        self.0.send(&"try_send", value, false).map_err(|(error, value)| SendError { error, value })
    }

    /// Receives from a channel, waiting while it is empty.
    ///
    /// # Errors
    /// - [`ErrorKind::WrongKind`] if this is not a channel, and [`ErrorKind::WrongDirection`] if it
    ///   is a sender.
    /// - [`ErrorKind::Closed`] if the channel is empty and every sender was dropped.
    /// - An [access error](Value#access-errors).
    pub fn recv(self) -> Result<Owned<'static>, Error> {
        self.0.receive(&"recv", true)
    }

    /// Receives from a channel without waiting.
    ///
    /// # Errors
    /// [`ErrorKind::WouldBlock`] if the channel is empty, and the errors of [`recv`](Self::recv).
    pub fn try_recv(self) -> Result<Owned<'static>, Error> {
        self.0.receive(&"try_recv", false)
    }
}
