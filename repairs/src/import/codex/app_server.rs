//! A client for `codex app-server`: JSON-RPC, one message a line, over its standard streams.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use openclaw::files::MIB;
use openclaw::process::Command;
use serde_json::{Value, json};

/// Starting is local work. Later requests may go to OpenAI.
const START_DEADLINE: Duration = Duration::from_secs(10);
const REQUEST_DEADLINE: Duration = Duration::from_secs(30);
const EXIT_DEADLINE: Duration = Duration::from_secs(1);
const OUTPUT_LIMIT: u64 = 256 * MIB;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("`codex` is not on PATH")]
    NotInstalled,
    #[error("cannot start `codex app-server`: {0}")]
    Start(#[from] io::Error),
    #[error("`codex app-server` did not answer {0} within {1:?}")]
    Deadline(&'static str, Duration),
    #[error("`codex app-server` ended before it answered {0}")]
    Ended(&'static str),
    #[error("`codex app-server` does not know {0}")]
    UnknownMethod(&'static str),
    #[error("`codex app-server` refused {0}: {1}")]
    Refused(&'static str, String),
}

pub struct AppServer {
    child: Child,
    messages: Receiver<Value>,
    last_id: u64,
}

impl AppServer {
    pub fn start(program: &Path, home: &Path) -> Result<Self, Error> {
        let command = Command::new(program, ["app-server"])
            .env("CODEX_HOME", home)
            .env("CODEX_SQLITE_HOME", home)
            .in_folder(home);
        let mut child = command.piped().stderr(Stdio::null()).spawn()?;
        let (sender, messages) = mpsc::channel();
        if let Some(output) = child.stdout.take() {
            let lines = BufReader::new(output.take(OUTPUT_LIMIT)).split(b'\n').map_while(Result::ok);
            thread::spawn(move || {
                lines.flat_map(|line| serde_json::from_slice(&line)).try_for_each(|message| sender.send(message))
            });
        }
        let mut server = Self { child, messages, last_id: 0 };
        let client = json!({ "name": "clawdoctor", "version": env!("CARGO_PKG_VERSION") });
        server.ask(
            "initialize",
            json!({ "clientInfo": client, "capabilities": { "experimentalApi": true } }),
            START_DEADLINE,
        )?;
        server.send(&json!({ "method": "initialized" })).map_err(|_| Error::Ended("initialize"))?;
        Ok(server)
    }

    pub fn request(&mut self, method: &'static str, params: Value) -> Result<Value, Error> {
        self.ask(method, params, REQUEST_DEADLINE)
    }

    fn ask(&mut self, method: &'static str, params: Value, patience: Duration) -> Result<Value, Error> {
        self.last_id += 1;
        self.send(&json!({ "id": self.last_id, "method": method, "params": params }))
            .map_err(|_| Error::Ended(method))?;
        let deadline = Instant::now() + patience;
        loop {
            match self.receive(deadline) {
                // The server's own requests have ids too, but also a method.
                Ok(message) if message["id"] == self.last_id && message["method"].is_null() => {
                    return answer(method, message);
                }
                Ok(_) => {}
                Err(RecvTimeoutError::Disconnected) => return Err(Error::Ended(method)),
                Err(RecvTimeoutError::Timeout) => {
                    // One wait is enough: every later request fails at once.
                    self.child.stdin.take();
                    return Err(Error::Deadline(method, patience));
                }
            }
        }
    }

    fn send(&mut self, message: &Value) -> io::Result<()> {
        self.child.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?.write_all(format!("{message}\n").as_bytes())
    }

    fn receive(&self, deadline: Instant) -> Result<Value, RecvTimeoutError> {
        self.messages.recv_timeout(deadline.checked_duration_since(Instant::now()).ok_or(RecvTimeoutError::Timeout)?)
    }
}

fn answer(method: &'static str, mut message: Value) -> Result<Value, Error> {
    let said = message["error"]["message"].as_str().unwrap_or_default();
    match &message["error"] {
        Value::Null => Ok(message["result"].take()),
        error if error["code"] == -32601 || said.contains("unknown variant") => Err(Error::UnknownMethod(method)),
        _ => Err(Error::Refused(method, said.chars().take(300).collect())),
    }
}

/// Closing its input ends it. A kill would only reach npm's launcher, so that comes second.
impl Drop for AppServer {
    fn drop(&mut self) {
        self.child.stdin.take();
        let deadline = Instant::now() + EXIT_DEADLINE;
        while self.receive(deadline).is_ok() {}
        _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
