//! A small HTTP server on loopback, and the answers that a Hub gives.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

pub const COMMIT: &str = "1111111111111111111111111111111111111111";
pub const CONFIG: &[u8] = b"{}";
pub const CONFIG_ETAG: &str = "9e26dfeeb6e641a33dae4961196235bdb965b21b";

pub fn weights() -> Vec<u8> {
    (0..300_000u32).map(|index| (index % 251) as u8).collect()
}

pub fn sha256(bytes: &[u8]) -> String {
    let digest = ring::digest::digest(&ring::digest::SHA256, bytes);
    digest.as_ref().iter().map(|byte| format!("{byte:02x}")).collect()
}

#[derive(Debug, Clone)]
pub struct Asked {
    pub method: String,
    pub path: String,
    headers: Vec<String>,
}

impl Asked {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }

    pub fn is_get(&self) -> bool {
        self.method == "GET"
    }
}

#[derive(Default)]
pub struct Answer {
    status: u16,
    headers: Vec<(&'static str, String)>,
    pub body: Vec<u8>,
    /// Sends only this many bytes of the body.
    pub cut: Option<usize>,
    /// Keeps the connection open afterwards. With status 0, nothing at all is sent.
    pub stall: bool,
}

impl Answer {
    pub fn status(status: u16) -> Self {
        Self { status, ..Self::default() }
    }

    pub fn redirect(location: impl ToString) -> Self {
        Self::status(302).with("location", location)
    }

    /// These bytes, or the range of them that is asked for.
    pub fn bytes(asked: &Asked, bytes: &[u8]) -> Self {
        let Some(range) = asked.header("range") else {
            return Self { body: bytes.to_vec(), ..Self::status(200) };
        };
        let start: usize = range.trim_matches(|c: char| !c.is_ascii_digit()).parse().unwrap();
        let range = format!("bytes {start}-{}/{}", bytes.len() - 1, bytes.len());
        Self { body: bytes[start..].to_vec(), ..Self::status(206) }.with("content-range", range)
    }

    pub fn with(mut self, name: &'static str, value: impl ToString) -> Self {
        self.headers.retain(|header| header.0 != name);
        self.headers.push((name, value.to_string()));
        self
    }
}

/// A repository of a small file, served directly, and a large one behind a redirect to `/blob`.
pub fn repository(asked: &Asked) -> Answer {
    let answer = match asked.path.rsplit('/').next().unwrap() {
        "config.json" => Answer::bytes(asked, CONFIG).with("etag", format!("W/\"{CONFIG_ETAG}\"")),
        "weights.bin" => Answer::redirect("/blob")
            .with("etag", "\"of-the-redirect\"")
            .with("x-linked-etag", format!("\"{}\"", sha256(&weights())))
            .with("x-linked-size", weights().len()),
        "blob" => return Answer::bytes(asked, &weights()),
        _ => Answer::status(404).with("x-error-code", "EntryNotFound"),
    };
    answer.with("x-repo-commit", COMMIT)
}

pub struct Server {
    pub url: String,
    log: Arc<Mutex<Vec<Asked>>>,
}

impl Server {
    pub fn start(answer: impl Fn(&Asked) -> Answer + Send + Sync + 'static) -> Self {
        Self::listen("http", |stream| stream, answer)
    }

    pub fn listen<S: Read + Write>(
        scheme: &str,
        wrap: impl Fn(TcpStream) -> S + Send + Sync + 'static,
        answer: impl Fn(&Asked) -> Answer + Send + Sync + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("{scheme}://{}", listener.local_addr().unwrap());
        let log = Arc::new(Mutex::new(Vec::new()));
        let shared = Arc::new((wrap, answer, log.clone()));
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let shared = shared.clone();
                thread::spawn(move || serve(shared.0(stream), &shared.1, &shared.2));
            }
        });
        Self { url, log }
    }

    /// The requests since the last call.
    pub fn take_log(&self) -> Vec<Asked> {
        std::mem::take(&mut self.log.lock().unwrap())
    }
}

fn serve(
    stream: impl Read + Write,
    answer: impl Fn(&Asked) -> Answer,
    log: &Mutex<Vec<Asked>>,
) -> io::Result<()> {
    let mut stream = BufReader::new(stream);
    let asked = loop {
        let lines = (&mut stream).lines().map_while(Result::ok);
        let headers: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
        let Some(first) = headers.first() else { return Ok(()) };
        let words: Vec<String> = first.split(' ').map(str::to_owned).collect();
        let asked = Asked { method: words[0].clone(), path: words[1].clone(), headers };
        log.lock().unwrap().push(asked.clone());
        if asked.method != "CONNECT" {
            break asked;
        }
        // As a proxy, it plays the far end of the tunnel itself.
        stream.get_mut().write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
    };
    let Answer { status, headers, body, cut, stall } = answer(&asked);
    if status != 0 {
        let headers: String =
            headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let head = format!("content-length: {}\r\nconnection: close\r\n{headers}", body.len());
        let stream = stream.get_mut();
        stream.write_all(format!("HTTP/1.1 {status} X\r\n{head}\r\n").as_bytes())?;
        if asked.is_get() {
            stream.write_all(&body[..cut.unwrap_or(usize::MAX).min(body.len())])?;
        }
        stream.flush()?;
    }
    if stall {
        io::copy(&mut stream, &mut io::sink())?;
    }
    Ok(())
}
