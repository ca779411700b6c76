//! An HTTP server on loopback that gives scripted answers, and keeps the requests.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::Value;

/// What the server does with one request.
#[derive(Clone)]
pub enum Answer {
    /// A status, extra header lines, and a body.
    Reply(u16, String, Vec<u8>),
    /// Says nothing until the client hangs up.
    Stall,
    /// Sends this start of a longer body, and hangs up.
    Drop(Vec<u8>),
    /// Sends these starts of a longer body, a moment apart, and then says nothing until the client hangs up.
    Linger(Vec<Vec<u8>>),
    /// Sends a body until the client hangs up.
    Endless,
}

impl Answer {
    /// HTTP 200 with this body.
    pub fn ok(body: impl Into<Vec<u8>>) -> Self {
        Self::Reply(200, String::new(), body.into())
    }

    fn give(&self, socket: &mut TcpStream) -> io::Result<()> {
        let head = |status, headers: &str, length| {
            format!(
                "HTTP/1.1 {status} X\r\nconnection: close\r\n{headers}content-length: {length}\r\n\r\n"
            )
        };
        match self {
            Self::Reply(status, headers, body) => {
                socket.write_all(&[head(*status, headers, body.len()).as_bytes(), body].concat())
            }
            Self::Stall => socket.read(&mut [0]).map(drop),
            Self::Drop(start) => {
                socket.write_all(&[head(200, "", start.len() + 99).as_bytes(), start].concat())
            }
            Self::Linger(pieces) => {
                socket.write_all(head(200, "", pieces.concat().len() + 99).as_bytes())?;
                for piece in pieces {
                    socket.write_all(piece)?;
                    std::thread::sleep(std::time::Duration::from_millis(400));
                }
                socket.read(&mut [0]).map(drop)
            }
            Self::Endless => {
                socket.write_all(b"HTTP/1.1 200 OK\r\nconnection: close\r\n\r\n")?;
                loop {
                    socket.write_all(&[b' '; 4096])?;
                }
            }
        }
    }
}

/// A request that came.
#[derive(Clone, Debug)]
pub struct Request {
    /// The path and the query.
    pub path: String,
    /// The header lines, in lower case.
    pub headers: Vec<String>,
    /// The body.
    pub body: Value,
}

/// It serves until the test's process ends.
pub struct Server {
    /// Its address, with no path.
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Server {
    /// Gives the answers in order, and the last one from then on.
    pub fn start(answers: impl IntoIterator<Item = Answer>) -> Self {
        let answers: Vec<_> = answers.into_iter().collect();
        Self::answering(move |turn, _| answers[turn.min(answers.len() - 1)].clone())
    }

    /// Answers each request by its number and its body, each on a thread of its own.
    pub fn answering(answer: impl Fn(usize, &Value) -> Answer + Send + Sync + 'static) -> Self {
        let answer = Arc::new(answer);
        let listener = TcpListener::bind("127.0.0.1:0").expect("a free port");
        let url = format!("http://{}", listener.local_addr().expect("an address"));
        let requests = Arc::new(Mutex::new(Vec::new()));
        let seen = Arc::clone(&requests);
        std::thread::spawn(move || {
            for (turn, mut socket) in listener.incoming().flatten().enumerate() {
                let Ok(request) = read(&socket) else { continue };
                let (answer, body) = (Arc::clone(&answer), request.body.clone());
                seen.lock().expect("the requests").push(request);
                std::thread::spawn(move || answer(turn, &body).give(&mut socket));
            }
        });
        Self { url, requests }
    }

    /// The requests so far.
    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().expect("the requests").clone()
    }
}

fn read(socket: &TcpStream) -> io::Result<Request> {
    let mut reader = BufReader::new(socket);
    let mut lines = reader
        .by_ref()
        .lines()
        .map_while(Result::ok)
        .take_while(|line| !line.is_empty());
    let path = lines
        .next()
        .unwrap_or_default()
        .split(' ')
        .nth(1)
        .unwrap_or_default()
        .to_owned();
    let headers: Vec<_> = lines.map(|line| line.to_lowercase()).collect();
    let length = headers
        .iter()
        .find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body)?;
    Ok(Request {
        path,
        headers,
        body: serde_json::from_slice(&body)?,
    })
}
