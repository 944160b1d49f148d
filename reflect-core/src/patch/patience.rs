//! How long to wait for a lock that another thread holds.

use crate::error::Error;

/// By default there is no waiting.
#[derive(Clone, Copy, Default)]
pub(crate) struct Patience {
    /// Since when, and for how long.
    #[cfg(feature = "std")]
    pub limit: Option<(std::time::Instant, core::time::Duration)>,
}

impl Patience {
    /// Tries again while the lock is held. std's locks cannot be waited for with a limit.
    pub fn retry<T>(self, mut attempt: impl FnMut() -> Result<T, Error>) -> Result<T, Error> {
        #[cfg(feature = "std")]
        while let Some((start, limit)) = self.limit
            && start.elapsed() < limit
        {
            match attempt() {
                Err(error) if error.kind() == crate::ErrorKind::WouldBlock => {
                    std::thread::sleep(
                        (start.elapsed() / 8).min(core::time::Duration::from_millis(1)),
                    );
                }
                result => return result,
            }
        }
        attempt()
    }
}
