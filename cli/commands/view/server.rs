//! A web server of one open file. No request ever becomes a path.
//!
//! Of all web pages only the Perfetto UI may read the answer. A request under any other name than a loopback one is
//! refused, since a page can make its own name resolve to this machine.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::FileExt;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};

pub const UI: &str = "https://ui.perfetto.dev";

/// Browsers open connections that they never use, so one at a time would not do.
const CONNECTIONS: usize = 8;
const MAX_REQUEST_BYTES: u64 = 64 << 10;
const REQUEST_PATIENCE: Duration = Duration::from_secs(10);
/// The UI reads only as fast as it imports.
const ANSWER_PATIENCE: Duration = Duration::from_secs(300);

pub struct Served {
    pub name: String,
    pub file: File,
}

/// Returns only if no connection can be accepted.
pub fn serve(listener: &TcpListener, served: &Served) -> Result<()> {
    let work = || loop {
        match listener.accept() {
            // A client that goes away is its own business.
            Ok((stream, _)) => _ = answer(&stream, served),
            Err(error) if error.kind() == io::ErrorKind::ConnectionAborted => {}
            Err(error) => break Err(error).context("cannot accept a connection"),
        }
    };
    thread::scope(|scope| {
        (1..CONNECTIONS).for_each(|_| drop(scope.spawn(work)));
        work()
    })
}

fn answer(mut stream: &TcpStream, served: &Served) -> io::Result<()> {
    stream.set_read_timeout(Some(REQUEST_PATIENCE))?;
    stream.set_write_timeout(Some(ANSWER_PATIENCE))?;
    let lines = BufReader::new(stream.take(MAX_REQUEST_BYTES)).lines();
    let request: Vec<_> =
        lines.take_while(|line| !line.as_ref().is_ok_and(String::is_empty)).collect::<Result<_, _>>()?;
    let mut words = request.first().into_iter().flat_map(|line| line.split(' '));
    let (method, target) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
    let mut headers = request.iter().filter_map(|line| line.split_once(':'));
    let host = headers.find(|(name, _)| name.eq_ignore_ascii_case("host")).map(|(_, value)| value.trim());
    let is_loopback = matches!(host.and_then(|host| host.split(':').next()), Some("127.0.0.1" | "localhost"));

    let (status, length) = match method {
        _ if !is_loopback => ("403 Forbidden", 0),
        _ if target.strip_prefix('/') != Some(&served.name) => ("404 Not Found", 0),
        "GET" | "HEAD" => ("200 OK", served.file.metadata()?.len()),
        "OPTIONS" => ("200 OK", 0),
        _ => ("405 Method Not Allowed", 0),
    };
    let head = format!(
        "HTTP/1.1 {status}\r\nContent-Length: {length}\r\nContent-Type: application/octet-stream\r\n\
         Access-Control-Allow-Origin: {UI}\r\nAccess-Control-Allow-Private-Network: true\r\n\
         Cache-Control: no-store\r\nConnection: close\r\n\r\n"
    );
    stream.write_all(head.as_bytes())?;
    if method == "GET" {
        let mut buffer = vec![0; 256 << 10];
        for offset in (0..length).step_by(buffer.len()) {
            let count = (length - offset).min(buffer.len() as u64) as usize;
            served.file.read_exact_at(&mut buffer[..count], offset)?;
            stream.write_all(&buffer[..count])?;
        }
    }
    Ok(())
}
