//! How long to wait for a lock that another thread holds.

#[cfg(feature = "std")]
use std::time::{Duration, Instant};

use crate::error::Error;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Patience {
    /// For how long, and since when.
    #[cfg(feature = "std")]
    limit: Option<(Duration, Option<Instant>)>,
}

impl Patience {
    pub const NONE: Patience = Patience {
        #[cfg(feature = "std")]
        limit: None,
    };

    #[cfg(all(feature = "std", feature = "serde"))]
    pub const fn up_to(limit: Duration) -> Patience {
        Patience { limit: Some((limit, None)) }
    }

    /// The time counts from now, unless it already does.
    #[cfg(feature = "serde")]
    pub fn started(self) -> Patience {
        Patience {
            #[cfg(feature = "std")]
            limit: self.limit.map(|(limit, start)| (limit, start.or_else(|| Some(Instant::now())))),
        }
    }

    /// Tries again while the lock is held, since std's locks cannot be waited for with a limit.
    pub fn retry<T>(self, mut attempt: impl FnMut() -> Result<T, Error>) -> Result<T, Error> {
        #[cfg(feature = "std")]
        if let Some((limit, Some(start))) = self.limit {
            let mut pause = Duration::from_micros(10);
            while start.elapsed() < limit {
                match attempt() {
                    Err(error) if error.kind() == crate::ErrorKind::WouldBlock => {
                        std::thread::sleep(pause)
                    }
                    result => return result,
                }
                pause = Duration::from_millis(1).min(pause * 2);
            }
        }
        attempt()
    }
}
