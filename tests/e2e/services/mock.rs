//! A gateway on loopback that says what the real ones were seen to say.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU16, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};
use tungstenite::Message;

pub const TOKEN: &str = "right-token-0123456789abcdef";

/// Below the range that the system hands out, so that no outgoing connection takes it meanwhile.
pub fn free_port() -> u16 {
    static TAKEN: AtomicU16 = AtomicU16::new(0);
    let base = 20_000 + (std::process::id() % 60) as u16 * 200;
    let next = || Some(base + TAKEN.fetch_add(1, Ordering::Relaxed));
    std::iter::from_fn(next).find(|port| TcpStream::connect(("127.0.0.1", *port)).is_err()).unwrap()
}

#[derive(Clone, Default)]
pub enum Manner {
    #[default]
    Healthy,
    Starting,
    Silent,
    /// Answers only after the check has given up.
    Busy,
    /// Sends a byte now and then, and never a whole answer.
    Trickle,
    /// Answers with these bytes.
    Raw(String),
}

#[derive(Clone, Default)]
pub struct Mock {
    pub manner: Manner,
    pub accounts: Value,
    /// As from another machine, where a client without a device identity gets no scope.
    pub unscoped: bool,
    pub tls: Option<Arc<rustls::ServerConfig>>,
    /// It only listens while this file exists.
    pub switch: Option<PathBuf>,
}

pub struct Running {
    pub requests: Arc<Mutex<Vec<Value>>>,
    stop: Arc<AtomicBool>,
}

impl Drop for Running {
    fn drop(&mut self) {
        self.stop.store(true, Ordering::Relaxed);
    }
}

impl Mock {
    pub fn that_is(manner: Manner) -> Self {
        Self { manner, ..Self::default() }
    }

    pub fn listen(self, port: u16) -> Running {
        let running = Running { requests: Arc::default(), stop: Arc::default() };
        let (requests, stop) = (running.requests.clone(), running.stop.clone());
        let bind = move || {
            TcpListener::bind(("127.0.0.1", port)).and_then(|socket| socket.set_nonblocking(true).map(|()| socket)).ok()
        };
        let is_on = |mock: &Self| mock.switch.as_ref().is_none_or(|file| file.exists());
        let mut listener = is_on(&self).then(bind).flatten();
        thread::spawn(move || {
            while !stop.load(Ordering::Relaxed) {
                listener = if is_on(&self) { listener.or_else(bind) } else { None };
                match listener.as_ref().and_then(|listener| listener.accept().ok()) {
                    Some((socket, _)) => {
                        let (mock, requests) = (self.clone(), requests.clone());
                        thread::spawn(move || mock.serve(socket, &requests));
                    }
                    None => thread::sleep(Duration::from_millis(3)),
                }
            }
        });
        running
    }

    fn serve(&self, mut socket: TcpStream, requests: &Mutex<Vec<Value>>) -> Option<()> {
        socket.set_nonblocking(false).ok()?;
        if matches!(self.manner, Manner::Busy) {
            thread::sleep(Duration::from_secs(3));
        }
        match (&self.manner, &self.tls) {
            (Manner::Silent, _) => socket.read_to_end(&mut Vec::new()).ok().map(drop),
            (Manner::Trickle, _) => {
                b"HTTP/1.1 101 Switching Protocols\r\nServer: a very slow one indeed\r\n".iter().try_for_each(|byte| {
                    thread::sleep(Duration::from_millis(300));
                    socket.write_all(&[*byte]).ok()
                })
            }
            (Manner::Raw(answer), _) => {
                socket.read(&mut [0; 4096]).and_then(|_| socket.write_all(answer.as_bytes())).ok()
            }
            (_, Some(tls)) => {
                self.talk(rustls::StreamOwned::new(rustls::ServerConnection::new(tls.clone()).ok()?, socket), requests)
            }
            (_, None) => self.talk(socket, requests),
        }
    }

    fn talk(&self, stream: impl Read + Write, requests: &Mutex<Vec<Value>>) -> Option<()> {
        let mut socket = tungstenite::accept(stream).ok()?;
        let mut frame = json!({ "type": "event", "event": "connect.challenge", "payload": { "nonce": "n", "ts": 1 } });
        loop {
            socket.send(Message::text(frame.to_string())).ok()?;
            let request: Value = serde_json::from_str(socket.read().ok()?.to_text().ok()?).ok()?;
            requests.lock().unwrap().push(request.clone());
            frame = match self.answer(&request) {
                Ok(payload) => json!({ "type": "res", "id": request["id"], "ok": true, "payload": payload }),
                Err(error) => json!({ "type": "res", "id": request["id"], "ok": false, "error": error }),
            };
        }
    }

    fn answer(&self, request: &Value) -> Result<Value, Value> {
        let auth = &request["params"]["auth"];
        let accounts = if self.accounts.is_null() { json!({}) } else { self.accounts.clone() };
        match request["method"].as_str().unwrap() {
            "connect" if matches!(self.manner, Manner::Starting) => {
                Err(json!({ "code": "UNAVAILABLE", "message": "gateway starting; retry shortly" }))
            }
            "connect" if auth["token"] == TOKEN || auth["password"] == TOKEN => {
                Ok(json!({ "server": { "version": "dev" } }))
            }
            "connect" if *auth == json!({}) => {
                Err(json!({ "code": "NOT_PAIRED", "message": "device identity required" }))
            }
            "connect" => Err(json!({ "code": "INVALID_REQUEST", "message": "unauthorized: gateway token mismatch" })),
            "health" => {
                let summary = |(channel, list): (&String, &Value)| {
                    (channel.clone(), json!({ "accounts": { "default": list[0] } }))
                };
                Ok(
                    json!({ "ok": true, "channels": accounts.as_object().unwrap().iter().map(summary).collect::<Value>() }),
                )
            }
            _ if self.unscoped => Err(json!({ "code": "FORBIDDEN", "message": "missing scope: operator.read" })),
            _ => Ok(json!({ "ts": 1_000_000, "channelAccounts": accounts })),
        }
    }
}
