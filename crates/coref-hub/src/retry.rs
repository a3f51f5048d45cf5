//! When is a failed request tried again? The pauses are those of `huggingface_hub`.

use std::thread;
use std::time::{Duration, SystemTime};

use ureq::http::HeaderMap;

use crate::Error;
use crate::progress::{Listener, Pause, Progress};

/// Each pause in a row, as a multiple of the first.
const PAUSES: [u32; 5] = [1, 2, 4, 8, 8];

/// The Hub counts requests in windows of five minutes.
const LONGEST_PAUSE: Duration = Duration::from_secs(600);

/// Why one try failed.
pub(crate) enum Failure {
    Final(Error),
    /// Another try may succeed.
    Passing {
        url: String,
        cause: String,
        wait: Option<Duration>,
    },
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Final(error)
    }
}

impl Failure {
    pub fn passing(url: &str, cause: String) -> Self {
        Self::Passing { url: url.to_owned(), cause, wait: None }
    }
}

/// A run of tries that have got nowhere.
pub(crate) struct Retries {
    first_pause: Duration,
    failures: usize,
}

impl Retries {
    pub fn new(first_pause: Duration) -> Self {
        Self { first_pause, failures: 0 }
    }

    pub fn reset(&mut self) {
        self.failures = 0;
    }

    /// Tells the listener and waits until the next try, or gives the error if there is to be none.
    pub fn pause(
        &mut self,
        failure: Failure,
        progress: Progress<'_>,
        listener: &mut Listener<'_>,
    ) -> Result<(), Error> {
        let (url, cause, wait) = match failure {
            Failure::Final(error) => return Err(error),
            Failure::Passing { url, cause, wait } => (url, cause, wait.unwrap_or_default()),
        };
        if wait > LONGEST_PAUSE {
            let cause = format!("{cause}, and the server asks for a wait of {} s", wait.as_secs());
            return Err(Error::network(&url, cause));
        }
        let Some(&factor) = PAUSES.get(self.failures) else {
            return Err(Error::network(&url, format!("{cause} ({} tries)", self.failures + 1)));
        };
        self.failures += 1;
        let duration = wait.max(self.first_pause.saturating_mul(factor));
        let pause = Some(Pause { duration, cause: &cause });
        listener(Progress { pause, ..progress }).continue_value().ok_or(Error::Cancelled)?;
        thread::sleep(duration);
        Ok(())
    }
}

/// How long a busy server asks us to wait: by the Hub's `RateLimit: "api";r=0;t=55` once no
/// requests remain, or by `Retry-After` in seconds or as a date.
pub(crate) fn asked_wait(headers: &HeaderMap, now: SystemTime) -> Option<Duration> {
    let header = |name| headers.get(name)?.to_str().ok();
    let limit = |key: &str| -> Option<u64> {
        let fields = header("ratelimit")?.split([';', ',']).filter_map(|part| part.split_once('='));
        fields.into_iter().find(|(name, _)| name.trim() == key)?.1.trim().parse().ok()
    };
    if let (Some(0), Some(seconds)) = (limit("r"), limit("t")) {
        // The seconds that remain may have been rounded down.
        return Some(Duration::from_secs(seconds.saturating_add(1)));
    }
    let after = header("retry-after")?.trim();
    let until_date = || httpdate::parse_http_date(after).ok()?.duration_since(now).ok();
    after.parse().ok().map(Duration::from_secs).or_else(until_date)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_asking_for_a_wait_is_read() {
        for (name, value, seconds) in [
            ("retry-after", "3", Some(3)),
            ("retry-after", "Thu, 01 Jan 1970 00:01:00 GMT", Some(60)),
            ("retry-after", "soon", None),
            ("ratelimit", "\"resolvers\"; r=0; t=55", Some(56)),
            ("ratelimit", "\"resolvers\";r=9;t=55", None),
        ] {
            let headers = HeaderMap::from_iter([(name.parse().unwrap(), value.parse().unwrap())]);
            let wait = asked_wait(&headers, SystemTime::UNIX_EPOCH);
            assert_eq!(wait, seconds.map(Duration::from_secs), "{value}");
        }
    }
}
