//! Hides parts of a text from the tokeniser.

use std::ops::Range;

use crate::Error;

/// The text with these byte ranges turned into spaces, so that no word is found in them and every
/// offset stays the same. The ranges may overlap and come in any order.
pub fn blank(text: &str, ranges: &[Range<usize>]) -> Result<String, Error> {
    if let Some(range) = ranges.iter().find(|&range| text.get(range.clone()).is_none()) {
        return Err(Error::Range { range: range.clone() });
    }
    let mut ranges = ranges.to_vec();
    ranges.sort_unstable_by_key(|range| range.start);
    let mut blanked = String::with_capacity(text.len());
    for range in ranges {
        blanked.push_str(text.get(blanked.len()..range.start).unwrap_or_default());
        blanked.extend(std::iter::repeat_n(' ', range.end.saturating_sub(blanked.len())));
    }
    blanked.push_str(&text[blanked.len()..]);
    Ok(blanked)
}
