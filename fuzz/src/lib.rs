//! What several fuzz targets share.

pub mod marked;
pub mod round_trip;
pub mod scratch;

/// A message goes to a terminal, so the input must not be able to break its line or flood it.
pub fn check_message(message: &impl ToString) {
    let message = message.to_string();
    assert!(!message.contains(char::is_control) && message.len() < 2000, "{message:?}");
}
