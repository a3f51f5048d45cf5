use std::collections::HashMap;
use std::io::{self, BufRead, Read};

use coref_core::english::plain_marks;
use ndarray::{Array2, aview1};
use serde::{Deserialize, Serialize};

/// The longest line of a vector file: room for tens of thousands of dimensions.
const MAX_LINE_BYTES: u64 = 1 << 20;

/// Why a vector file cannot be read.
#[derive(Debug, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct VectorError {
    line: usize,
    cause: String,
}

/// How the vectors of a word's categories become one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Combination {
    /// Their mean.
    Mean,
    /// Their element-wise product, scaled to unit length so that it does not vanish.
    Product,
}

/// Fixed word vectors, each of unit length.
pub struct Vectors {
    rows: HashMap<Box<str>, usize>,
    /// `[rows, size]`.
    values: Array2<f32>,
}

impl Vectors {
    /// Reads GloVe's text layout: a word and its numbers on each line. A word2vec header is skipped.
    pub fn read(mut reader: impl BufRead) -> Result<Self, VectorError> {
        let mut vectors = Self { rows: HashMap::new(), values: Array2::zeros((0, 0)) };
        let mut text = String::new();
        for line in 1.. {
            let fail = |cause: String| VectorError { line, cause };
            text.clear();
            let read = reader.by_ref().take(MAX_LINE_BYTES).read_line(&mut text);
            match read.map_err(|error: io::Error| fail(error.to_string()))? as u64 {
                0 if vectors.size() == 0 => return Err(fail("the file has no vectors".into())),
                0 => break,
                MAX_LINE_BYTES => return Err(fail("the line is longer than 1 MiB".into())),
                _ => vectors.add(text.trim_start_matches('\u{feff}')).map_err(fail)?,
            }
        }
        Ok(vectors)
    }

    fn add(&mut self, line: &str) -> Result<(), String> {
        let fields: Vec<&str> = line.split_ascii_whitespace().collect();
        let is_count = |field: &&str| field.parse::<usize>().is_ok();
        if fields.is_empty()
            || (self.size() == 0 && fields.len() == 2 && fields.iter().all(is_count))
        {
            return Ok(());
        }
        if self.size() == 0 {
            self.values = Array2::zeros((0, (fields.len() - 1).max(1)));
        }
        // A few of GloVe's words contain spaces, so count from the right.
        let (word, numbers) = fields.split_at(fields.len().saturating_sub(self.size()));
        let is_number = |field: &&str| field.contains('.') && field.parse::<f32>().is_ok();
        if word.is_empty() || word[1..].last().is_some_and(is_number) {
            return Err(format!("expected {} numbers, found {}", self.size(), fields.len() - 1));
        }
        let parse = |number: &&str| {
            let value = number.parse().ok().filter(|value: &f32| value.is_finite());
            value.ok_or_else(|| format!("`{number}` is not a number"))
        };
        let mut vector = numbers.iter().map(parse).collect::<Result<Vec<_>, _>>()?;
        scale_to_unit(&mut vector);
        self.rows.entry(plain_marks(&word.join(" ")).into()).or_insert(self.values.nrows());
        self.values.push_row(aview1(&vector)).expect("it has `size` numbers");
        Ok(())
    }

    /// The number of dimensions.
    pub fn size(&self) -> usize {
        self.values.ncols()
    }

    /// For each group of words, the combination of the known ones' vectors, or zeros where none is known.
    pub fn combined<'a>(
        &self,
        groups: impl Iterator<Item = impl IntoIterator<Item = &'a str>>,
        how: Combination,
    ) -> Array2<f32> {
        let (mut combined, mut vector) = (Array2::zeros((0, self.size())), vec![0.0; self.size()]);
        for words in groups {
            vector.fill(0.0);
            let rows = words.into_iter().filter_map(|word| self.rows.get(word));
            for (&row, known) in rows.zip(1u32..) {
                for (out, value) in vector.iter_mut().zip(self.values.row(row)) {
                    match how {
                        Combination::Product if known > 1 => *out *= value,
                        _ => *out += (value - *out) / known as f32,
                    }
                }
                if how == Combination::Product {
                    scale_to_unit(&mut vector);
                }
            }
            combined.push_row(aview1(&vector)).expect("it has `size` numbers");
        }
        combined
    }
}

fn scale_to_unit(vector: &mut [f32]) {
    let length = vector.iter().map(|value| value * value).sum::<f32>().sqrt();
    if length > 0.0 {
        vector.iter_mut().for_each(|value| *value /= length);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn combined(file: &str, words: &str, how: Combination) -> Vec<f32> {
        let vectors = Vectors::read(file.as_bytes()).unwrap();
        vectors.combined([words.split(' ')].into_iter(), how).row(0).to_vec()
    }

    #[test]
    fn files_as_people_save_them_read_alike() {
        for file in
            ["a 3 4\nb 0 2\n", "\u{feff}a\t3\t4\r\n\r\nb 0 2 ", "3 2\na 3 4\n. . . 1 1\nb 0 2"]
        {
            assert_eq!(combined(file, "a", Combination::Mean), [0.6, 0.8]);
            assert_eq!(combined(file, "a b c", Combination::Mean), [0.3, 0.9]);
            assert_eq!(combined(file, "a b c", Combination::Product), [0.0, 1.0]);
            assert_eq!(combined(file, "c", Combination::Product), [0.0, 0.0]);
        }
    }

    #[test]
    fn bad_lines_are_named() {
        for (file, message) in [
            ("a 1 2\nb 1", "line 2: expected 2 numbers, found 1"),
            ("a 1 2\nb 0.1 0.2 0.3", "line 2: expected 2 numbers, found 3"),
            ("a 1 2\nb 1 NaN", "line 2: `NaN` is not a number"),
            ("", "line 1: the file has no vectors"),
        ] {
            assert_eq!(Vectors::read(file.as_bytes()).err().unwrap().to_string(), message);
        }
    }
}
