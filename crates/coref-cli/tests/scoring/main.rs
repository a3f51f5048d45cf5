//! `coref score`, `coref scorer` and `coref analyze`, run as a user runs them.

mod analyze;
#[path = "../common/mod.rs"]
mod common;
mod real_data;
mod score;
mod scorer;

use common::Folder;
use serde_json::Value;

const KEY: &str = include_str!("../../../../data-fixtures/scoring/key.conll");
const RESPONSE: &str = include_str!("../../../../data-fixtures/scoring/response.conll");

impl Folder {
    /// A scratch folder that starts with `key.conll` and `response.conll`.
    fn new() -> Self {
        Self::empty().with("key.conll", KEY).with("response.conll", RESPONSE)
    }
}

#[track_caller]
fn assert_close(found: &Value, expected: f64) {
    assert!((found.as_f64().unwrap() - expected).abs() < 1e-9, "{found} is not {expected}");
}
