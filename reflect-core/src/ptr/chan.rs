//! Sending and receiving on the ends of a `std::sync::mpsc` channel.

use super::{Owned, Ref};
use crate::error::{Error, ErrorKind, Op};
use crate::table::{ChanDir, ChanTable, Shape, Transfer, marks};

impl Ref<'_> {
    /// Checks that this is an aligned, exported, `'static` channel end for `dir`, and returns its
    /// table.
    fn channel(self, op: Op, dir: ChanDir) -> Result<&'static ChanTable, Error> {
        let site = self.site();
        let Shape::Chan(chan) = self.ty.shape else { return Err(site.wrong_kind(op, "a channel")) };
        if chan.dir != dir {
            return Err(site.refuse(
                op,
                ErrorKind::WrongDirection,
                "this is the other end of the channel",
            ));
        }
        site.deny(op, marks::PRIVATE | marks::BORROWED)?;
        self.aligned(op).map(|_| chan)
    }

    fn failure(self, op: Op, transfer: Transfer, blocked: &'static str) -> Error {
        match transfer {
            Transfer::Closed => {
                self.site().refuse(op, ErrorKind::Closed, "the other end of the channel is gone")
            }
            _ => self.site().refuse(op, ErrorKind::WouldBlock, blocked),
        }
    }

    #[expect(clippy::result_large_err, reason = "the error hands the value back")]
    pub fn send<'v>(self, op: Op, value: Owned<'v>, block: bool) -> Result<(), (Error, Owned<'v>)> {
        let fits = |chan: &'static ChanTable| {
            value.check_fits(op, chan.elem.get(), self.mark).map(|()| chan)
        };
        let chan = match self.channel(op, ChanDir::Send).and_then(fits) {
            Ok(chan) => chan,
            Err(error) => return Err((error, value)),
        };
        let mut transfer = Transfer::Done;
        // SAFETY: the value has the channel's element type, and is moved only if it is sent. A
        // channel is `Send` only if its elements are, so a value that is not `Send` stays on this
        // thread.
        let unsent = unsafe {
            value.offer(|from| {
                transfer = (chan.transfer)(self.addr, from, block);
                transfer == Transfer::Done
            })
        };
        unsent
            .map_or(Ok(()), |value| Err((self.failure(op, transfer, "the channel is full"), value)))
    }

    pub fn receive(self, op: Op, block: bool) -> Result<Owned<'static>, Error> {
        let (chan, mut transfer) = (self.channel(op, ChanDir::Recv)?, Transfer::Done);
        // SAFETY: `Done` means that an element was written. It is `'static` because the channel is.
        let received = unsafe {
            Owned::fill(chan.elem.get(), self.mark.bits(), |to| {
                transfer = (chan.transfer)(self.addr, to, block);
                transfer == Transfer::Done
            })
        };
        received.ok_or_else(|| self.failure(op, transfer, "the channel is empty"))
    }
}
