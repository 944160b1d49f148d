//! The ends of `std::sync::mpsc` channels.

use std::sync::mpsc::{Receiver, Sender, SyncSender, TryRecvError, TrySendError};

use super::reflect;
use crate::describe::shims::{clone, debug};
use crate::reflect::{Reflect, type_of};
use crate::table::{Addr, ChanDir, ChanTable, Kind, Link, Seal, Shape, Traits, Transfer, Type};

macro_rules! end {
    ($end:ident, $dir:ident, $clone:expr, $transfer:expr) => {
        reflect!([T: Reflect] $end<T> => {
            let table = const { &ChanTable { elem: Link(type_of::<T>), dir: ChanDir::$dir, transfer: $transfer } };
            Type::of::<Self>(Seal::new(), Kind::Chan, Shape::Chan(table))
                .named("std::sync::mpsc", stringify!($end))
                .with_all(const { &Traits { debug: Some(debug::<Self>()), clone: $clone, ..Traits::NONE } })
        });
    };
}

/// Sends the value in `slot`, and puts it back if sending fails.
///
/// # Safety
/// `slot` must hold a `T`. The caller must treat it as moved if the result is `Done`.
unsafe fn send<T>(slot: Addr, send: impl FnOnce(T) -> Result<(), TrySendError<T>>) -> Transfer {
    // SAFETY: the caller's promise. The slot is written only after it was emptied.
    unsafe {
        let (unsent, why) = match send(slot.cast::<T>().read()) {
            Ok(()) => return Transfer::Done,
            Err(TrySendError::Full(unsent)) => (unsent, Transfer::WouldBlock),
            Err(TrySendError::Disconnected(unsent)) => (unsent, Transfer::Closed),
        };
        slot.cast::<T>().write(unsent);
        why
    }
}

end!(Sender, Send, Some(clone::<Self>()), |sender, slot, _| send(slot, |value| Ok((*sender
    .cast::<Self>())
.send(value)?)));

end!(SyncSender, Send, Some(clone::<Self>()), |sender, slot, block| {
    let sender = &*sender.cast::<Self>();
    send(slot, |value| if block { Ok(sender.send(value)?) } else { sender.try_send(value) })
});

end!(Receiver, Recv, None, |receiver, slot, block| {
    let receiver = &*receiver.cast::<Self>();
    match if block { receiver.recv().map_err(Into::into) } else { receiver.try_recv() } {
        Ok(value) => {
            slot.cast::<T>().write(value);
            Transfer::Done
        }
        Err(TryRecvError::Empty) => Transfer::WouldBlock,
        Err(TryRecvError::Disconnected) => Transfer::Closed,
    }
});
