//! An HTTP server on loopback that answers as it is told, and keeps what it was sent.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Instant;

use serde_json::Value;

#[derive(Clone)]
pub(crate) enum Response {
    Http {
        status: u16,
        headers: String,
        body: String,
    },
    /// Sends these bytes and hangs up.
    Broken(&'static str),
}

impl Response {
    pub(crate) fn new(status: u16, body: impl ToString) -> Self {
        Self::Http {
            status,
            headers: "content-type: application/json\r\n".into(),
            body: body.to_string(),
        }
    }

    pub(crate) fn header(mut self, name: &str, value: &str) -> Self {
        if let Self::Http { headers, .. } = &mut self {
            *headers += &format!("{name}: {value}\r\n");
        }
        self
    }

    pub(crate) fn events(body: String) -> Self {
        Self::Http { status: 200, headers: "content-type: text/event-stream\r\n".into(), body }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Received {
    /// Counts the connections from 0.
    pub(crate) connection: usize,
    pub(crate) time: Instant,
    pub(crate) target: String,
    pub(crate) headers: HashMap<String, String>,
    pub(crate) body: Value,
}

type Answering = Box<dyn FnMut(&Received) -> Response + Send>;

pub(crate) struct Server {
    pub(crate) url: String,
    state: Arc<Mutex<(Answering, Vec<Received>)>>,
}

impl Server {
    pub(crate) fn answering(answer: impl FnMut(&Received) -> Response + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let state = Arc::new(Mutex::new((Box::new(answer) as Answering, Vec::new())));
        let shared = Arc::clone(&state);
        thread::spawn(move || {
            for (connection, stream) in listener.incoming().flatten().enumerate() {
                let state = Arc::clone(&shared);
                thread::spawn(move || serve(&stream, connection, &state));
            }
        });
        Self { url, state }
    }

    /// Gives these responses in order, and then the last one again.
    pub(crate) fn scripted(responses: impl IntoIterator<Item = Response>) -> Self {
        let responses: Vec<_> = responses.into_iter().collect();
        let last = responses.last().unwrap().clone();
        let mut script = responses.into_iter();
        Self::answering(move |_| script.next().unwrap_or_else(|| last.clone()))
    }

    pub(crate) fn received(&self) -> Vec<Received> {
        self.state.lock().unwrap().1.clone()
    }
}

fn serve(
    mut stream: &TcpStream,
    connection: usize,
    state: &Mutex<(Answering, Vec<Received>)>,
) -> io::Result<()> {
    let mut input = BufReader::new(stream);
    loop {
        let mut head =
            input.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
        let Some(target) = head.next() else { return Ok(()) };
        let header = |line: String| {
            line.split_once(": ").map(|(name, value)| (name.to_lowercase(), value.into()))
        };
        let headers: HashMap<String, String> = head.filter_map(header).collect();
        let mut body =
            vec![0; headers.get("content-length").map_or(0, |length| length.parse().unwrap())];
        input.read_exact(&mut body)?;
        let body = serde_json::from_slice(&body).unwrap_or_default();
        let received = Received { connection, time: Instant::now(), target, headers, body };

        let (answer, log) = &mut *state.lock().unwrap();
        let response = answer(&received);
        log.push(received);
        match response {
            Response::Broken(bytes) => return stream.write_all(bytes.as_bytes()),
            Response::Http { status, headers, body } => {
                let length = body.len();
                let response = format!(
                    "HTTP/1.1 {status} X\r\n{headers}content-length: {length}\r\n\r\n{body}"
                );
                stream.write_all(response.as_bytes())?;
            }
        }
    }
}
