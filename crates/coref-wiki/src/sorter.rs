//! Sorts more lines than memory holds, adding up the weights of equal ones.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;

const IO_BUFFER_BYTES: usize = 64 << 10;

/// A line that waits in memory.
struct Pending {
    /// Its first bytes, which settle most comparisons without a visit to the text.
    head: u64,
    range: Range<u32>,
    weight: f64,
}

pub(crate) struct Sorter {
    memory: usize,
    text: Vec<u8>,
    pending: Vec<Pending>,
    /// Sorted runs, one after another. The file has no name, so not even a kill leaves it behind.
    spill: File,
    runs: Vec<Range<u64>>,
}

impl Sorter {
    /// A sorter that spills into `folder` whenever it holds `memory` bytes.
    pub fn new(folder: &Path, memory: usize) -> io::Result<Self> {
        let spill = tempfile::tempfile_in(folder)?;
        Ok(Self { memory, text: Vec::new(), pending: Vec::new(), spill, runs: Vec::new() })
    }

    /// The line holds no line break.
    pub fn add(&mut self, line: &str, weight: f64) -> io::Result<()> {
        let offset = |len| u32::try_from(len).map_err(io::Error::other);
        let range = offset(self.text.len())?..offset(self.text.len() + line.len())?;
        let head = std::array::from_fn(|index| line.as_bytes().get(index).copied().unwrap_or(0));
        self.text.extend_from_slice(line.as_bytes());
        self.pending.push(Pending { head: u64::from_be_bytes(head), range, weight });
        if self.text.len() + size_of_val(&self.pending[..]) >= self.memory {
            self.spill_run()?;
        }
        Ok(())
    }

    fn spill_run(&mut self) -> io::Result<()> {
        let line = |it: &Pending| &self.text[it.range.start as usize..it.range.end as usize];
        self.pending
            .sort_unstable_by(|a, b| a.head.cmp(&b.head).then_with(|| line(a).cmp(line(b))));
        let start = self.spill.stream_position()?;
        let mut output = BufWriter::with_capacity(IO_BUFFER_BYTES, &self.spill);
        for equal in self.pending.chunk_by(|a, b| a.head == b.head && line(a) == line(b)) {
            output.write_all(line(&equal[0]))?;
            output.write_all(b"\n")?;
            output.write_all(&equal.iter().map(|it| it.weight).sum::<f64>().to_le_bytes())?;
        }
        self.runs.push(start..output.stream_position()?);
        self.text.clear();
        self.pending.clear();
        Ok(())
    }

    /// Visits each distinct line in byte order, with its total weight. `progress` hears the bytes
    /// merged and the bytes in all.
    pub fn merge(
        mut self,
        mut visit: impl FnMut(&str, f64) -> io::Result<()>,
        mut progress: impl FnMut(u64, u64),
    ) -> io::Result<()> {
        self.spill_run()?;
        (self.text, self.pending) = Default::default();
        let total = self.spill.stream_position()?;
        let mut runs = Vec::new();
        let mut heads = BinaryHeap::new();
        for range in self.runs {
            let section = Section { file: &self.spill, range };
            let mut run =
                Run { input: BufReader::with_capacity(IO_BUFFER_BYTES, section), weight: 0.0 };
            heads.extend(run.next(String::new())?.map(|line| Reverse((line, runs.len()))));
            runs.push(run);
        }
        let (mut done, mut weight) = (0, 0.0);
        while let Some(Reverse((line, index))) = heads.pop() {
            weight += runs[index].weight;
            if heads.peek().is_none_or(|Reverse((next, _))| *next != line) {
                visit(&line, std::mem::take(&mut weight))?;
            }
            done += (line.len() + 1 + size_of::<f64>()) as u64;
            progress(done, total);
            heads.extend(runs[index].next(line)?.map(|line| Reverse((line, index))));
        }
        Ok(())
    }
}

struct Run<'a> {
    input: BufReader<Section<'a>>,
    /// That of the line last read.
    weight: f64,
}

impl Run<'_> {
    fn next(&mut self, mut line: String) -> io::Result<Option<String>> {
        line.clear();
        self.input.read_line(&mut line)?;
        if line.pop().is_none() {
            return Ok(None);
        }
        let mut weight = [0; size_of::<f64>()];
        self.input.read_exact(&mut weight)?;
        self.weight = f64::from_le_bytes(weight);
        Ok(Some(line))
    }
}

/// A part of a file that other readers share.
struct Section<'a> {
    file: &'a File,
    range: Range<u64>,
}

impl Read for Section<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.file.seek(SeekFrom::Start(self.range.start))?;
        let count = self.file.take(self.range.end - self.range.start).read(buffer)?;
        self.range.start += count as u64;
        Ok(count)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn any_amount_of_spilling_gives_what_a_map_gives(
            lines in prop::collection::vec(("(aaaaaaa)?[aé\t]{0,3}", 0..9_u8), 0..80),
            memory in 1..3000_usize,
        ) {
            let mut sorter = Sorter::new(&std::env::temp_dir(), memory)?;
            let mut expected = BTreeMap::new();
            for (line, weight) in lines {
                sorter.add(&line, weight.into())?;
                prop_assert!(sorter.text.len() + size_of_val(&sorter.pending[..]) < memory);
                *expected.entry(line).or_insert(0.0) += f64::from(weight);
            }
            let mut found = Vec::new();
            let visit = |line: &str, weight| {
                found.push((line.to_owned(), weight));
                Ok(())
            };
            sorter.merge(visit, |_, _| {})?;
            prop_assert_eq!(found, Vec::from_iter(expected));
        }
    }
}
