//! An HTTP server on loopback that answers as it is told, and keeps what it was sent.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Instant;

use serde_json::{Value, json};

use super::events::events;
use super::provider::{Api, Exchange, judge};

#[derive(Clone)]
pub(crate) enum Response {
    Http {
        status: u16,
        headers: String,
        body: String,
    },
    /// A model's answer, streamed if the request asks for that. A request that a provider would refuse gets
    /// an error instead.
    Answer(Api, Value),
    /// A stream of events, in which each piece is a chunk of its own.
    Stream(Vec<Vec<u8>>, End),
    /// Sends these bytes and hangs up.
    Broken(&'static str),
}

/// What a server does after the last piece of a stream.
#[derive(Clone, Copy, Debug)]
pub(crate) enum End {
    Finishes,
    HangsUp,
    Stalls,
    /// Sends all the pieces again, for as long as anybody listens.
    Repeats,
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

    pub(crate) fn stream<T: Into<Vec<u8>>>(pieces: impl IntoIterator<Item = T>, end: End) -> Self {
        Self::Stream(pieces.into_iter().map(Into::into).collect(), end)
    }

    /// The events of a model's answer.
    pub(crate) fn streamed(&self) -> Vec<String> {
        let Self::Answer(api, answer) = self else { panic!("it is no model's answer") };
        events(*api, answer)
    }

    /// A model's answer in one body, whatever the request asks for.
    pub(crate) fn whole(&self) -> Self {
        let Self::Answer(_, answer) = self else { panic!("it is no model's answer") };
        Self::new(200, answer)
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
    state: Arc<Mutex<State>>,
}

struct State {
    answer: Answering,
    received: Vec<Received>,
    answered: Vec<Exchange>,
}

impl State {
    fn respond(&mut self, received: Received) -> Response {
        let (response, body) = ((self.answer)(&received), received.body.clone());
        self.received.push(received);
        let Response::Answer(api, answer) = &response else { return response };
        if let Err(message) = judge(*api, &body, &self.answered) {
            let error = json!({ "type": "invalid_request_error", "message": message });
            return Response::new(400, json!({ "error": error }));
        }
        let is_streamed = body["stream"] == true;
        self.answered.push((body, answer.clone()));
        if is_streamed {
            Response::stream(response.streamed(), End::Finishes)
        } else {
            response.whole()
        }
    }
}

impl Server {
    pub(crate) fn answering(answer: impl FnMut(&Received) -> Response + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let state = State { answer: Box::new(answer), received: Vec::new(), answered: Vec::new() };
        let state = Arc::new(Mutex::new(state));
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
        self.state.lock().unwrap().received.clone()
    }

    /// The requests that got a model's answer, each with that answer.
    pub(crate) fn answered(&self) -> Vec<Exchange> {
        self.state.lock().unwrap().answered.clone()
    }
}

fn serve(mut stream: &TcpStream, connection: usize, state: &Mutex<State>) -> io::Result<()> {
    stream.set_nodelay(true)?;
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

        let response = state.lock().unwrap().respond(received);
        match response {
            Response::Answer(..) => unreachable!("it has been made a body or a stream"),
            Response::Stream(pieces, end) => {
                let head =
                    "content-type: text/event-stream; charset=utf-8\r\ntransfer-encoding: chunked";
                stream.write_all(format!("HTTP/1.1 200 X\r\n{head}\r\n\r\n").as_bytes())?;
                let last = matches!(end, End::Finishes).then(Vec::new);
                let chunk = |piece: Vec<u8>| {
                    [format!("{:x}\r\n", piece.len()).into(), piece, "\r\n".into()].concat()
                };
                let chunks = Vec::from_iter(pieces.into_iter().chain(last).flat_map(chunk));
                stream.write_all(&chunks)?;
                match end {
                    End::Finishes | End::Stalls => {}
                    End::HangsUp => return Ok(()),
                    End::Repeats => loop {
                        stream.write_all(&chunks)?;
                    },
                }
            }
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
