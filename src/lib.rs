//! The workspace root. It owns the examples, benchmarks and end-to-end tests; the library is the `coref` crate.
