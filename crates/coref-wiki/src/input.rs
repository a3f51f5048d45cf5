//! Plain, gzip or bzip2 bytes in, plain bytes out.

use std::io::{self, Cursor, Read};

use bzip2::read::MultiBzDecoder;
use flate2::read::MultiGzDecoder;

const BYTE_ORDER_MARK: &[u8] = "\u{FEFF}".as_bytes();

/// The stream's text, less a BOM. `on_read` hears the size of each read from the stream itself.
pub(crate) fn decompress<'a>(
    stream: impl Read + 'a,
    on_read: impl FnMut(usize) + 'a,
) -> io::Result<impl Read + 'a> {
    let mut stream = Watched { stream, on_read };
    let magic = first_bytes(&mut stream)?;
    let whole = Cursor::new(magic.clone()).chain(stream);
    let mut plain: Box<dyn Read> = match magic[..] {
        [b'B', b'Z', b'h'] => Box::new(MultiBzDecoder::new(whole)),
        [0x1F, 0x8B, _] => Box::new(MultiGzDecoder::new(whole)),
        _ => Box::new(whole),
    };
    let start = first_bytes(&mut plain)?;
    Ok(Cursor::new(if start == BYTE_ORDER_MARK { Vec::new() } else { start }).chain(plain))
}

fn first_bytes(stream: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    stream.take(3).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// A failure to read, in words that say what to do about it.
pub(crate) fn describe(error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::UnexpectedEof => "the file is cut short".to_owned(),
        io::ErrorKind::InvalidInput => format!("the file is damaged ({error})"),
        _ => error.to_string(),
    }
}

struct Watched<R, F> {
    stream: R,
    on_read: F,
}

impl<R: Read, F: FnMut(usize)> Read for Watched<R, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.stream.read(buffer).inspect(|&count| (self.on_read)(count))
    }
}
