//! A streamed answer in a whole run: how soon its first text reaches a listener, and what its length costs.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::thread;
use std::time::{Duration, Instant};

use criterion::Criterion;
use preflow::agent::{AnyAgent, ModelApi};
use preflow::{EventKind, Store};
use preflow_suite::scribe;
use serde_json::json;
use tokio::runtime::Runtime;

/// How long the model takes over its first token. The request has been stored by then.
const THINKING: Duration = Duration::from_millis(20);

fn main() {
    let mut criterion = Criterion::default().sample_size(20).configure_from_args();
    let home = tempfile::tempdir().unwrap();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let bench = Bench {
        runtime: Runtime::new().unwrap(),
        listener,
        // With a key, each piece passes through the redactor.
        agent: AnyAgent::new(ModelApi::openai("m").url(url).key("sk-0123456789").build().unwrap()),
        store: Store::open(home.path().join("runs.db")).unwrap(),
    };
    for pieces in [1, 10_000, 100_000] {
        criterion.bench_function(
            &format!("from the server to a listener, {pieces} pieces"),
            |bencher| {
                bencher.iter_custom(|runs| (0..runs).map(|_| bench.deliver(pieces)).sum());
            },
        );
    }
    criterion.final_summary();
}

struct Bench {
    runtime: Runtime,
    listener: TcpListener,
    agent: AnyAgent,
    store: Store,
}

impl Bench {
    /// The time from when the server starts to send so many pieces until the listener has them all.
    fn deliver(&self, pieces: usize) -> Duration {
        let event = json!({ "choices": [{ "delta": { "content": "word " } }] });
        let events = format!("data: {event}\n\n").repeat(pieces);
        thread::scope(|scope| {
            let server = scope.spawn(|| {
                let mut stream = self.accept();
                thread::sleep(THINKING);
                let sent = Instant::now();
                stream.write_all(events.as_bytes()).unwrap();
                // The stream stays open, so the text cannot have waited for its end.
                (sent, stream)
            });
            let heard = self.runtime.block_on(self.listen(pieces * "word ".len()));
            heard - server.join().unwrap().0
        })
    }

    fn accept(&self) -> TcpStream {
        let mut input = BufReader::new(self.listener.accept().unwrap().0);
        let head = input.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
        let length =
            head.filter_map(|line| line.strip_prefix("content-length: ")?.parse().ok()).last();
        input.read_exact(&mut vec![0; length.unwrap()]).unwrap();
        let mut stream = input.into_inner();
        stream.set_nodelay(true).unwrap();
        stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\n\r\n").unwrap();
        stream
    }

    async fn listen(&self, mut bytes: usize) -> Instant {
        let run = scribe::PROGRAM.run(scribe::Inputs::default()).agent(self.agent.clone());
        let mut run = run.store(self.store.clone()).start().await.unwrap();
        while bytes > 0 {
            if let EventKind::TaskDelta { text, .. } = run.next_event().await.unwrap().kind {
                bytes -= text.len();
            }
        }
        let heard = Instant::now();
        run.control().cancel();
        run.summary().await.unwrap();
        heard
    }
}
