//! The ends of `std::sync::mpsc` channels.

use std::sync::mpsc::{Receiver, Sender, SyncSender, TryRecvError, TrySendError};

use super::reflect;
use crate::erase::{clone, debug};
use crate::types::table::{Addr, Caps, ChanTable, Link, Shape, Transfer};
use crate::{ChanDir, Kind, Reflect, Type, type_of};

macro_rules! end {
    ($end:ident, $dir:ident, $clone:expr, $transfer:expr) => {
        reflect!([T: Reflect] $end<T> => {
            let table = const { &ChanTable { elem: Link::Lazy(type_of::<T>), dir: ChanDir::$dir, transfer: $transfer } };
            Type::of::<Self>(Kind::Chan, Shape::Chan(table))
                .named("std::sync::mpsc", stringify!($end))
                .with_caps(const { &Caps { debug: Some(debug::<Self>), clone: $clone, ..Caps::NONE } })
        });
    };
}

/// # Safety
/// `slot` holds a `T`, which is moved out unless it comes back.
unsafe fn send<T>(slot: Addr, send: impl FnOnce(T) -> Result<(), TrySendError<T>>) -> Transfer {
    // SAFETY: the caller's promise.
    let (unsent, why) = match send(unsafe { slot.cast().read() }) {
        Ok(()) => return Transfer::Done,
        Err(TrySendError::Full(unsent)) => (unsent, Transfer::WouldBlock),
        Err(TrySendError::Disconnected(unsent)) => (unsent, Transfer::Closed),
    };
    // SAFETY: the slot was emptied above.
    unsafe { slot.cast().write(unsent) };
    why
}

end!(Sender, Send, Some(clone::<Self>), |sender, slot, _| send(slot, |value| Ok(sender
    .cast::<Self>()
    .as_ref()
    .send(value)?)));

end!(SyncSender, Send, Some(clone::<Self>), |sender, slot, block| {
    let sender = sender.cast::<Self>().as_ref();
    send(slot, |value| if block { Ok(sender.send(value)?) } else { sender.try_send(value) })
});

end!(Receiver, Recv, None, |receiver, slot, block| {
    let receiver = receiver.cast::<Self>().as_ref();
    match if block { receiver.recv().map_err(Into::into) } else { receiver.try_recv() } {
        Ok(value) => {
            slot.cast().write(value);
            Transfer::Done
        }
        Err(TryRecvError::Empty) => Transfer::WouldBlock,
        Err(TryRecvError::Disconnected) => Transfer::Closed,
    }
});
