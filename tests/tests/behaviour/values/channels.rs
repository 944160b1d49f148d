//! Values can be sent and received through reflected `std::sync::mpsc` channels.

use std::sync::mpsc::{Sender, channel, sync_channel};

use reflect_core::ErrorKind::{
    Closed, Unexported, WouldBlock, WrongDirection, WrongKind, WrongType,
};
use reflect_core::{ChanDir, Owned, Reflect, type_of, value_of};
use reflect_tests::{Counted, Life, refusal};

#[test]
fn values_cross_threads() {
    let (sender, receiver) = sync_channel::<String>(0);
    let ty = value_of(&receiver).ty();
    assert_eq!((ty.chan_dir().unwrap(), ty.elem().unwrap()), (ChanDir::Recv, type_of::<String>()));
    assert_eq!(
        [refusal(value_of(&sender).len()), refusal(value_of(&sender).recv())],
        [WrongKind, WrongDirection]
    );
    let thread =
        std::thread::spawn(move || value_of(&sender).send(Owned::new(String::from("hi"))).unwrap());
    assert_eq!(value_of(&receiver).recv().unwrap().take::<String>().unwrap(), "hi");
    thread.join().unwrap();
    assert_eq!(refusal(value_of(&receiver).recv()), Closed);
}

#[test]
#[expect(clippy::result_large_err, reason = "the error hands the value back")]
fn what_is_not_sent_comes_back() {
    let (sender, receiver) = sync_channel::<Counted>(1);
    let send = || value_of(&sender).try_send(Owned::new(Counted::default()));
    assert_eq!(refusal(value_of(&receiver).try_recv()), WouldBlock);
    send().unwrap();
    let full = send().unwrap_err();
    drop(receiver);
    let closed = send().unwrap_err();
    assert_eq!((full.error.kind(), closed.error.kind(), Life::alive()), (WouldBlock, Closed, 2));
    drop((full, closed.value.take::<Counted>().unwrap()));
    assert_eq!(
        (value_of(&sender).send(Owned::new(1)).unwrap_err().error.kind(), Life::alive()),
        (WrongType, 0)
    );
}

#[test]
fn a_private_end_is_not_used() {
    #[derive(Reflect)]
    struct Private(Sender<u8>);
    let (sender, receiver) = channel();
    assert_eq!(
        value_of(&Private(sender))
            .field(0)
            .unwrap()
            .send(Owned::new(1u8))
            .unwrap_err()
            .error
            .kind(),
        Unexported
    );
    assert!(receiver.try_recv().is_err());
}
