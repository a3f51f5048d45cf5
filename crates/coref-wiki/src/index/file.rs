//! The index on disk, version 1. Numbers are little-endian.
//!
//! | Part | Layout |
//! |---|---|
//! | Header | `COREFWIK`, version (u32), number of blocks (u64), the directory's offset (u64), CRC-32 of all these |
//! | Blocks | Sorted [`Fact`] lines, then their CRC-32 seeded with the block's number. A key's lines share a block |
//! | Directory | Each block's offset (u64), then its own |
//!
//! A damaged directory entry frames the wrong bytes, so the blocks' checksums cover it too.

use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use memmap2::Mmap;
use tempfile::TempPath;

use crate::Error;
use crate::fact::Fact;

const MAGIC: &[u8; 8] = b"COREFWIK";
const VERSION: u32 = 1;
const HEADER_BYTES: usize = 32;

/// A lookup checks a block at each step of its search, so they are small.
const BLOCK_BYTES: usize = 512;

fn header(blocks: u64, directory: u64) -> Vec<u8> {
    let fields =
        [&MAGIC[..], &VERSION.to_le_bytes(), &blocks.to_le_bytes(), &directory.to_le_bytes()]
            .concat();
    [&fields[..], &checksum(0, &fields)].concat()
}

fn checksum(seed: usize, bytes: &[u8]) -> [u8; 4] {
    let mut hasher = crc32fast::Hasher::new_with_initial(seed as u32);
    hasher.update(bytes);
    hasher.finalize().to_le_bytes()
}

fn key_of(line: &[u8]) -> &[u8] {
    line.split(|&byte| byte == b'\t').next().unwrap_or_default()
}

/// Writes under a temporary name, which goes if the writer is dropped unfinished.
pub(crate) struct Writer {
    output: BufWriter<File>,
    temporary: TempPath,
    block: Vec<u8>,
    last_line: usize,
    offsets: Vec<u64>,
    written: u64,
}

impl Writer {
    pub fn new(folder: &Path) -> io::Result<Self> {
        // An index is for sharing, so it gets a new file's usual permissions, not tempfile's.
        let create = |path: &Path| File::create_new(path);
        let (file, temporary) =
            tempfile::Builder::new().prefix(".coref-wiki-").make_in(folder, create)?.into_parts();
        let mut output = BufWriter::new(file);
        output.write_all(&[0; HEADER_BYTES])?;
        let written = HEADER_BYTES as u64;
        Ok(Self {
            output,
            temporary,
            block: Vec::new(),
            last_line: 0,
            offsets: Vec::new(),
            written,
        })
    }

    /// Lines come in order.
    pub fn add(&mut self, line: &str) -> io::Result<()> {
        let is_full = self.block.len() >= BLOCK_BYTES;
        if is_full && key_of(&self.block[self.last_line..]) != key_of(line.as_bytes()) {
            self.end_block()?;
        }
        self.last_line = self.block.len();
        writeln!(self.block, "{line}")
    }

    fn end_block(&mut self) -> io::Result<()> {
        self.block.extend(checksum(self.offsets.len(), &self.block));
        self.output.write_all(&self.block)?;
        self.offsets.push(self.written);
        self.written += self.block.len() as u64;
        self.block.clear();
        Ok(())
    }

    pub fn finish(mut self, path: &Path) -> io::Result<()> {
        self.end_block()?;
        for offset in self.offsets.iter().chain([&self.written]) {
            self.output.write_all(&offset.to_le_bytes())?;
        }
        self.output.rewind()?;
        self.output.write_all(&header(self.offsets.len() as u64, self.written))?;
        self.output.into_inner()?.sync_all()?;
        Ok(self.temporary.persist(path)?)
    }
}

#[derive(Debug)]
pub(super) struct Reader {
    path: PathBuf,
    bytes: Mmap,
    blocks: usize,
    directory: usize,
}

impl Reader {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let bytes = map(path).map_err(|error| Error::new(path, error))?;
        if !bytes.starts_with(MAGIC) {
            let hint = "`coref wiki build` or `coref wiki import` makes one";
            return Err(Error::new(path, format_args!("it is not a Wikipedia index; {hint}")));
        }
        let version = array_at(&bytes, 8).map(u32::from_le_bytes);
        if let Some(version) = version.filter(|&version| version > VERSION) {
            let cause = format!(
                "the index has format version {version}, and this coref reads up to {VERSION}; \
                 upgrade coref or build the index again"
            );
            return Err(Error::new(path, cause));
        }
        let (blocks, directory) = read_header(&bytes).ok_or_else(|| damaged(path))?;
        Ok(Self { path: path.to_owned(), bytes, blocks, directory })
    }

    /// All that is known of a key, in sorted order.
    pub fn facts(&self, key: &str) -> Result<Vec<Fact<'_>>, Error> {
        self.search(key).ok_or_else(|| damaged(&self.path))
    }

    fn search(&self, key: &str) -> Option<Vec<Fact<'_>>> {
        let (mut low, mut high) = (0, self.blocks);
        while high - low > 1 {
            let middle = low.midpoint(high);
            if key_of(self.block(middle)?) <= key.as_bytes() { low = middle } else { high = middle }
        }
        let lines = std::str::from_utf8(self.block(low)?).ok()?.lines();
        lines.filter(|line| key_of(line.as_bytes()) == key.as_bytes()).map(Fact::parse).collect()
    }

    fn block(&self, number: usize) -> Option<&[u8]> {
        let offset =
            |number: usize| number_at(&self.bytes, self.directory + number * size_of::<u64>());
        let (lines, sum) =
            self.bytes.get(offset(number)?..offset(number + 1)?)?.split_last_chunk()?;
        (*sum == checksum(number, lines)).then_some(lines)
    }
}

#[allow(unsafe_code)]
fn map(path: &Path) -> io::Result<Mmap> {
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a file, and an index is one"));
    }
    let file = File::open(path)?;
    // SAFETY: The bytes must not change under the map. We replace an index only by renaming a new
    // file over it, and `Index` documents that others must do the same.
    unsafe { Mmap::map(&file) }
}

/// The number of blocks and the directory's offset, if the header is sound and fits the file.
fn read_header(bytes: &[u8]) -> Option<(usize, usize)> {
    let (blocks, directory) = (number_at(bytes, 12)?, number_at(bytes, 20)?);
    let len = blocks.checked_add(1)?.checked_mul(size_of::<u64>())?.checked_add(directory)?;
    let is_sound =
        bytes.starts_with(&header(blocks as u64, directory as u64)) && len == bytes.len();
    is_sound.then_some((blocks, directory))
}

fn array_at<const N: usize>(bytes: &[u8], offset: usize) -> Option<[u8; N]> {
    bytes.get(offset..)?.first_chunk().copied()
}

fn number_at(bytes: &[u8], offset: usize) -> Option<usize> {
    u64::from_le_bytes(array_at(bytes, offset)?).try_into().ok()
}

fn damaged(path: &Path) -> Error {
    Error::new(path, "the index is damaged or cut short; build it again")
}
