//! The time, memory and disk of a build, on generated dumps of the sizes given (in titles), and
//! their straight-line extrapolation to all of English Wikipedia. Memory and scratch need Linux.
//!
//! As in Wikipedia, about a third of the titles are articles and the rest redirects. An article has
//! 40 links and 5 categories, but no prose: that would add time and no memory.

use std::error::Error;
use std::io::{self, Read, Write};
use std::time::Instant;

use coref_wiki::{Builder, Index};

const FULL_TITLES: f64 = 20e6;
const LINKS: usize = 40;
const CATEGORIES: [&str; 5] =
    ["French novelists", "People from Paris", "1812 births", "Cities in Ohio", "Rock albums"];

fn mix(seed: u64) -> u64 {
    let product = u128::from(seed ^ 0x9E37_79B9_7F4A_7C15) * 0xD6E8_FEB8_6659_FD93;
    ((product >> 64) as u64 ^ product as u64).wrapping_mul(0xBF58_476D_1CE4_E5B9)
}

/// Two words, 20 bytes in all.
fn title(number: u64) -> [u8; 20] {
    let bits = [mix(number), mix(!number)];
    std::array::from_fn(|at| {
        let letter = ((bits[at / 10] >> (4 + at % 10 * 6)) % 26) as u8;
        match at {
            0 | 9 => b'A' + letter,
            8 => b' ',
            _ => b'a' + letter,
        }
    })
}

/// A dump that is made as it is read.
struct Dump {
    titles: u64,
    next: u64,
    pending: io::Cursor<Vec<u8>>,
}

impl Dump {
    fn write_page(&self, page: &mut Vec<u8>) -> io::Result<()> {
        page.extend(
            [b"<page><title>", &title(self.next)[..], b"</title><ns>0</ns><revision><text>"]
                .concat(),
        );
        if self.next.is_multiple_of(3) {
            for link in 0..LINKS as u64 {
                let random = mix(self.next << 8 | link);
                // A few titles get most of the links.
                let target =
                    ((random >> 11) as f64 / (1_u64 << 53) as f64).powi(3) * self.titles as f64;
                page.extend(b"[[");
                page.extend(title(target as u64));
                if link.is_multiple_of(3) {
                    page.push(b'|');
                    page.extend(&title(target as u64 + (1 + random % 4) * self.titles)[..14]);
                }
                page.extend(b"]] ");
            }
            CATEGORIES.iter().try_for_each(|category| write!(page, "[[Category:{category}]]"))?;
        } else {
            page.extend([b"#REDIRECT [[", &title(self.next / 3 * 3)[..], b"]]"].concat());
        }
        page.write_all(b"</text></revision></page>\n")
    }
}

impl Read for Dump {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.pending.read(buffer)?;
        if count > 0 || self.next > self.titles {
            return Ok(count);
        }
        let mut page = Vec::with_capacity(2048);
        if self.next < self.titles {
            self.write_page(&mut page)?
        } else {
            page.extend(b"</mediawiki>")
        }
        (self.pending, self.next) = (io::Cursor::new(page), self.next + 1);
        self.pending.read(buffer)
    }
}

/// A number from one of Linux's `/proc/self` files.
fn own(file: &str, field: &str) -> f64 {
    let text = std::fs::read_to_string(format!("/proc/self/{file}")).unwrap_or_default();
    let value = text.lines().find_map(|line| line.strip_prefix(field)?.split_whitespace().next());
    value.and_then(|value| value.parse().ok()).unwrap_or(f64::NAN)
}

fn print_row(titles: f64, [seconds, memory, scratch, index]: [f64; 4]) {
    let links = titles * LINKS as f64 / 3e6;
    println!(
        "{titles:>9} titles, {links:>5.1}M links: {seconds:>5.1} s, peak memory {memory:.1} MB, \
         scratch {scratch:.0} MB, index {index:.0} MB"
    );
}

fn time_lookups(path: &std::path::Path, titles: u64) -> Result<(), Box<dyn Error>> {
    let start = Instant::now();
    let index = Index::open(path)?;
    println!("open: {:.0?}", start.elapsed());
    let (start, lookups) = (Instant::now(), 100_000);
    for lookup in 0..lookups {
        let name = title(mix(lookup.into()) % titles);
        index.link(str::from_utf8(&name)?)?.ok_or("a title did not link")?;
    }
    println!("link: {:.1?}", start.elapsed() / lookups);
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut sizes: Vec<u64> = std::env::args().filter_map(|size| size.parse().ok()).collect();
    if sizes.is_empty() {
        sizes = vec![500_000, 2_000_000];
    }
    // Peak memory never falls, so the smaller builds go first.
    sizes.sort_unstable();
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
    let path = folder.path().join("wiki.index");
    let mut rows = Vec::new();
    for &titles in &sizes {
        let (start, written) = (Instant::now(), own("io", "wchar:"));
        let dump = Dump { titles, next: 0, pending: io::Cursor::new(b"<mediawiki>".to_vec()) };
        Builder::new(&path).dump_stream(dump, "generated")?;
        let index = path.metadata()?.len() as f64 / 1e6;
        let scratch = (own("io", "wchar:") - written) / 1e6 - index;
        let row =
            [start.elapsed().as_secs_f64(), own("status", "VmHWM:") * 1024.0 / 1e6, scratch, index];
        print_row(titles as f64, row);
        rows.push((titles as f64, row));
    }
    if let [.., (small, low), (large, high)] = rows[..] {
        let reach = (FULL_TITLES - large) / (large - small);
        println!("extrapolated:");
        print_row(FULL_TITLES, std::array::from_fn(|at| high[at] + (high[at] - low[at]) * reach));
    }
    time_lookups(&path, sizes[sizes.len() - 1])
}
