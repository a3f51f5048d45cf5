//! A bound on what a format writes again for every word, sentence or mention.

use coref_core::limits::MAX_LINE_BYTES;

use crate::error::quote;

/// The most bytes in a name that is repeated.
const MAX_NAME_BYTES: usize = 1024;

/// A speaker's name is compared or written once for each word that is said.
pub(crate) fn check_speaker(name: &str) -> Result<(), String> {
    check("speaker", [name])
}

/// Refuses names that would make the output far larger than the input.
pub(crate) fn check<'a>(
    what: &str,
    names: impl IntoIterator<Item = &'a str>,
) -> Result<(), String> {
    let mut total = 0;
    for name in names {
        total += name.len();
        if name.len() > MAX_NAME_BYTES {
            return Err(format!(
                "the {what} {} is longer than the limit of {MAX_NAME_BYTES} bytes",
                quote(name)
            ));
        }
        if total > MAX_LINE_BYTES {
            return Err(format!(
                "the format repeats each {what}, which would pass the limit of {} MiB",
                MAX_LINE_BYTES >> 20
            ));
        }
    }
    Ok(())
}
