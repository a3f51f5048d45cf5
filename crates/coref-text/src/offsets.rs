use std::ops::Range;

/// Bytes between stored counts.
const STRIDE: usize = 64;

/// Turns byte offsets into counts of Unicode scalar values, which is how Python indexes a string.
///
/// It is built in one pass, and then answers in constant time and in any order.
#[derive(Debug, Clone)]
pub struct CharOffsets<'a> {
    text: &'a str,
    /// The characters that start before each multiple of `STRIDE` bytes.
    counts: Vec<usize>,
}

impl<'a> CharOffsets<'a> {
    /// Indexes a text.
    pub fn new(text: &'a str) -> Self {
        let totals = text.as_bytes().chunks(STRIDE).scan(0, |total, chunk| {
            *total += char_starts(chunk);
            Some(*total)
        });
        Self { text, counts: std::iter::once(0).chain(totals).collect() }
    }

    /// The characters before this byte, or `None` if it is inside a character or past the end.
    pub fn offset(&self, byte: usize) -> Option<usize> {
        self.text.is_char_boundary(byte).then(|| {
            let chunk = byte / STRIDE;
            self.counts[chunk] + char_starts(&self.text.as_bytes()[chunk * STRIDE..byte])
        })
    }

    /// [`offset`](Self::offset) of both ends.
    pub fn range(&self, bytes: Range<usize>) -> Option<Range<usize>> {
        Some(self.offset(bytes.start)?..self.offset(bytes.end)?)
    }
}

fn char_starts(bytes: &[u8]) -> usize {
    bytes.iter().filter(|&&byte| byte & 0b1100_0000 != 0b1000_0000).count()
}
