//! The page in real browsers. `browser.js` acts as the reader, and posts its verdict to a server
//! on loopback. That is the browser's proxy too, so that it reaches nothing else.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;
use std::{env, fs, thread};

use coref_render::HtmlWriter;

use crate::*;

/// Only a browser that hangs takes this long.
const PATIENCE: Duration = Duration::from_secs(300);

#[test]
#[ignore = "needs Chromium, on PATH as `chromium` or named by CHROMIUM"]
fn the_page_works_in_chromium() {
    let (profile, (address, verdict)) = (tempfile::tempdir().unwrap(), serve());
    let mut chromium = Command::new(env::var_os("CHROMIUM").unwrap_or("chromium".into()));
    // Chromium refuses to start its sandbox as root.
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::uid(&fs::metadata(&profile).unwrap()) == 0 {
        chromium.arg("--no-sandbox");
    }
    chromium
        .args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"])
        .args(["--disable-background-networking", "--disable-component-update"])
        .args(["--window-size=1200,950", &format!("--proxy-server={address}")])
        .arg(format!("--user-data-dir={}", profile.path().display()));
    assert_passes(chromium, address, verdict);
}

#[test]
#[ignore = "needs Firefox, on PATH as `firefox-esr` or named by FIREFOX"]
fn the_page_works_in_firefox() {
    let (profile, (address, verdict)) = (tempfile::tempdir().unwrap(), serve());
    let (host, port) = (address.ip(), address.port());
    let preferences = format!(
        r#"user_pref("focusmanager.testmode", true);
        user_pref("network.proxy.type", 1);
        user_pref("network.proxy.failover_direct", false);
        user_pref("network.proxy.allow_bypass", false);
        user_pref("network.connectivity-service.enabled", false);
        user_pref("network.proxy.http", "{host}");
        user_pref("network.proxy.http_port", {port});
        user_pref("network.proxy.ssl", "{host}");
        user_pref("network.proxy.ssl_port", {port});
        user_pref("datareporting.policy.dataSubmissionEnabled", false);"#
    );
    fs::write(profile.path().join("user.js"), preferences).unwrap();
    let mut firefox = Command::new(env::var_os("FIREFOX").unwrap_or("firefox-esr".into()));
    firefox.env("MOZ_HEADLESS_WIDTH", "1400").env("MOZ_HEADLESS_HEIGHT", "1000");
    firefox.args(["--headless", "--no-remote", "--profile"]).arg(profile.path());
    assert_passes(firefox, address, verdict);
}

fn assert_passes(mut browser: Command, address: SocketAddr, verdict: Receiver<String>) {
    let log = tempfile::NamedTempFile::new().unwrap();
    browser.arg(format!("http://{address}/")).stdout(Stdio::null()).stderr(log.reopen().unwrap());
    let mut browser = browser.spawn().expect("the browser did not start");
    let verdict = verdict.recv_timeout(PATIENCE);
    browser.kill().and_then(|()| browser.wait()).unwrap();
    let verdict =
        verdict.unwrap_or_else(|_| format!("no verdict: {}", fs::read_to_string(log).unwrap()));
    assert!(verdict == "passed", "{verdict}");
}

fn page() -> String {
    let mut writer = HtmlWriter::new(Vec::new(), "Test").unwrap();
    let key = Given::new("{1 Mira} rang {2 {1 her} aunt}. {2 She} was <b>out</b>. {1 Mira} left.");
    let first =
        Given::new("{1 Mira} rang {2 {1@0.5 her} aunt}. {1 She} was <b>out</b>. Mira left.");
    writer.write_with_key(&first.annotated(), &key.clusters).unwrap();

    writer.write(&Given::new(&"{1 Tom} lost {1 his} hat.\n".repeat(2000)).annotated()).unwrap();

    let key = Given::new("{1 Kim} met {2 Kim} and {3 Kim}. {2 Kim} left. {1 Kim} stayed.");
    let kims = Given::new("{1 Kim} met {2 Kim} and {1 Kim}. {1 Kim} left. {3 Kim} stayed.");
    writer.write_with_key(&kims.annotated(), &key.clusters).unwrap();

    let mut names = Given::new(
        "red green blue grey. {1 Zoë} saw {2 Łódź}. {1 The old\npainter} left {2 the of\u{AD}ﬁce}.",
    );
    names.clusters.extend([cluster(&[(0, 2)]), cluster(&[(2, 3)])]);
    names.scores.extend([vec![1.0], vec![1.0]]);
    writer.write(&names.annotated()).unwrap();
    String::from_utf8(writer.finish().unwrap()).unwrap()
}

fn serve() -> (SocketAddr, Receiver<String>) {
    let (listener, page) = (TcpListener::bind("127.0.0.1:0").unwrap(), page());
    let (address, (sender, verdict)) = (listener.local_addr().unwrap(), mpsc::channel());
    thread::spawn(move || {
        thread::scope(|scope| {
            for stream in listener.incoming().flatten() {
                scope.spawn(|| answer(stream, &page, &sender));
            }
        })
    });
    (address, verdict)
}

fn answer(mut stream: TcpStream, page: &str, verdict: &Sender<String>) -> io::Result<()> {
    let mut request = BufReader::new(&stream);
    let lines = (&mut request).lines().map_while(Result::ok).map(|line| line.to_lowercase());
    let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let path = head.first().and_then(|line| line.split([' ', '?']).nth(1));
    let (status, kind, body) = match path.unwrap_or_default() {
        "/" => (200, "html", "<!DOCTYPE html><script src=/browser.js></script>"),
        "/browser.js" => (200, "javascript", include_str!("browser.js")),
        "/page" => (200, "html", page),
        "/elsewhere" => (200, "html", "<!DOCTYPE html>Another page"),
        "/verdict" => {
            let length = head.iter().find_map(|line| line.strip_prefix("content-length: "));
            verdict.send(io::read_to_string(request.take(length.unwrap().parse().unwrap()))?).ok();
            (200, "plain", "")
        }
        _ => (404, "plain", ""),
    };
    let head =
        format!("content-type: text/{kind}; charset=utf-8\r\ncontent-length: {}", body.len());
    stream.write_all(
        format!("HTTP/1.1 {status} X\r\n{head}\r\nconnection: close\r\n\r\n{body}").as_bytes(),
    )
}
