use std::fmt::{self, Write};

/// Text that stays text, in an element or in a quoted attribute.
pub(super) struct Escaped<'a>(pub &'a str);

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_special = |c: char| "&<>\"".contains(c) || (c.is_control() && !c.is_whitespace());
        let mut written = 0;
        for (at, special) in self.0.match_indices(is_special) {
            f.write_str(&self.0[written..at])?;
            match special {
                "&" => f.write_str("&amp;"),
                "<" => f.write_str("&lt;"),
                ">" => f.write_str("&gt;"),
                "\"" => f.write_str("&quot;"),
                _ => f.write_char(char::REPLACEMENT_CHARACTER),
            }?;
            written = at + special.len();
        }
        f.write_str(&self.0[written..])
    }
}
