//! The crate as its users call it.

mod conll;
mod conllu;
mod folders;
mod jsonlines;
mod mmax;
mod real_data;
mod round_trip;
mod saved_files;
mod support;
