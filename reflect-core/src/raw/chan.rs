//! Sending and receiving on `std::sync::mpsc` ends.

use core::fmt;

use super::{Owned, Value, marks};
use crate::ChanDir;
use crate::error::{Cause, Error, Op};
use crate::types::table::{Addr, ChanTable, Shape, Transfer};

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
        self.send_or_return(&"send", value, true)
    }

    /// Sends on a channel, unless it is full.
    pub fn try_send<'v>(self, value: Owned<'v>) -> Result<(), SendError<'v>> {
        self.send_or_return(&"try_send", value, false)
    }

    /// Receives from a channel, waiting while it is empty.
    pub fn recv(self) -> Result<Owned<'static>, Error> {
        self.receive(&"recv", true)
    }

    /// Receives from a channel, unless it is empty.
    pub fn try_recv(self) -> Result<Owned<'static>, Error> {
        self.receive(&"try_recv", false)
    }

    fn channel(self, op: Op, dir: ChanDir) -> Result<(&'static ChanTable, Addr), Error> {
        let place = self.place();
        let Shape::Chan(chan) = place.ty.shape else {
            return Err(place.wrong_kind(op, &"a channel"));
        };
        if chan.dir != dir {
            return Err(place.error(op, Cause::Plain(&"this is the other end of the channel")));
        }
        place.deny(op, marks::PRIVATE | marks::BORROWED)?;
        Ok((chan, place.aligned(op)?))
    }

    fn outcome(
        self,
        op: Op,
        transfer: Transfer,
        blocked: &'static &'static str,
    ) -> Result<(), Error> {
        match transfer {
            Transfer::Done => Ok(()),
            Transfer::WouldBlock => Err(self.place().error(op, Cause::Busy(blocked))),
            Transfer::Closed => Err(self.place().error(op, Cause::Closed)),
        }
    }

    fn send_or_return<'v>(
        self,
        op: Op,
        value: Owned<'v>,
        block: bool,
    ) -> Result<(), SendError<'v>> {
        // Not dropped while the channel may have taken it.
        let value = core::mem::ManuallyDrop::new(value);
        let sent = self.channel(op, ChanDir::Send).and_then(|(chan, addr)| {
            value.check_fits(op, chan.elem.get(), self.place().mark)?;
            // SAFETY: T1, P1 and P3: the value has the channel's type. The channel is `Send` only
            // if its elements are, so none reaches a thread that may not have it.
            let transfer = unsafe { (chan.transfer)(addr, value.place().ptr.addr, block) };
            self.outcome(op, transfer, &"the channel is full")
        });
        let value = core::mem::ManuallyDrop::into_inner(value);
        match sent {
            Ok(()) => {
                drop(value.release());
                Ok(())
            }
            Err(error) => Err(SendError { error, value }),
        }
    }

    fn receive(self, op: Op, block: bool) -> Result<Owned<'static>, Error> {
        let (chan, addr) = self.channel(op, ChanDir::Recv)?;
        // SAFETY: T1, P1 and P3: a transfer that is done has written a `'static` element.
        unsafe {
            Owned::try_fill(chan.elem.get(), |to| {
                let transfer = (chan.transfer)(addr, to, block);
                self.outcome(op, transfer, &"the channel is empty")
                    .map(|()| self.place().mark.bits())
            })
        }
    }
}
