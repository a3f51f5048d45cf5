//! The crate as its users call it.

mod brackets;
mod conll;
mod conllu;
mod conllu_joined;
mod dialogues;
mod folders;
mod json_labels;
mod jsonlines;
mod mmax;
mod real_data;
mod round_trip;
mod saved_files;
mod support;
