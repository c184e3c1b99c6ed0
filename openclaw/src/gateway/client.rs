//! The gateway's WebSocket protocol, as far as asking how it is.

use std::io::ErrorKind;

use serde_json::{Value, json};
use tungstenite::protocol::WebSocketConfig;
use tungstenite::{Error, HandshakeError, Message, WebSocket};

use super::endpoint::{Credentials, Endpoint};
use super::transport::{self, Stream, Timed};
use super::{Health, Probe, Rejection};

/// The gateway's own limit on a frame is 25 MiB.
const FRAME_LIMIT: usize = 32 << 20;

/// A connection on which a gateway has made itself known. Nothing has been sent on it yet.
pub struct Client(WebSocket<Box<dyn Stream>>);

impl Client {
    pub fn greet(endpoint: &Endpoint, socket: Timed) -> Result<Self, Probe> {
        let stream = transport::secure(endpoint, socket).map_err(|error| match error.kind() {
            ErrorKind::TimedOut => Probe::Silent,
            _ => Probe::Untrusted(error.to_string()),
        })?;
        let config = WebSocketConfig::default().max_message_size(Some(FRAME_LIMIT)).max_frame_size(Some(FRAME_LIMIT));
        // No redirect is followed: credentials are for the configured address alone.
        let opened = tungstenite::client::client_with_config(endpoint.url.as_str(), stream, Some(config));
        let mut client = Self(
            opened
                .map_err(|error| match error {
                    HandshakeError::Failure(error) => diagnose(error),
                    HandshakeError::Interrupted(_) => Probe::Silent,
                })?
                .0,
        );
        match client.receive()?["event"].as_str() {
            Some("connect.challenge") => Ok(client),
            _ => Err(Probe::Foreign("it speaks another WebSocket protocol".to_owned())),
        }
    }

    pub fn examine(mut self, credentials: &Credentials) -> Result<Health, Probe> {
        // This client id may read on loopback without a device identity, so nothing gets paired.
        let client = json!({
            "id": "gateway-client", "mode": "backend", "displayName": "clawdoctor",
            "version": env!("CARGO_PKG_VERSION"), "platform": std::env::consts::OS,
        });
        self.send(
            "connect",
            json!({
                "minProtocol": 3, "maxProtocol": 4, "client": client,
                "role": "operator", "scopes": ["operator.read"], "auth": credentials,
            }),
        )?;
        let hello = self.response()?;
        if hello["ok"] != true {
            return Err(match Rejection::of(&hello["error"]) {
                None => Probe::Starting,
                Some(Rejection::Credentials | Rejection::Unpaired) if credentials.is_empty() => {
                    Probe::Rejected(Rejection::NoCredentials)
                }
                Some(rejection) => Probe::Rejected(rejection),
            });
        }
        self.send("health", json!({}))?;
        self.send("channels.status", json!({ "probe": false }))?;
        // Early releases call every chat service before they answer `health`; one answer shows life.
        let answers: Vec<_> = [Some(self.response()?), self.response().ok()].into_iter().flatten().collect();
        _ = self.0.close(None);
        let answer = |id| answers.iter().find(|answer| answer["id"] == id).unwrap_or(&Value::Null);
        Ok(Health::of(&hello["payload"], answer("health"), answer("channels.status")))
    }

    fn send(&mut self, method: &str, params: Value) -> Result<(), Probe> {
        let request = json!({ "type": "req", "id": method, "method": method, "params": params });
        self.0.send(Message::text(request.to_string())).map_err(diagnose)
    }

    fn response(&mut self) -> Result<Value, Probe> {
        loop {
            let frame = self.receive()?;
            if frame["type"] == "res" {
                return Ok(frame);
            }
        }
    }

    fn receive(&mut self) -> Result<Value, Probe> {
        use tungstenite::protocol::frame::coding::CloseCode;
        loop {
            match self.0.read().map_err(diagnose)? {
                Message::Text(text) => return Ok(serde_json::from_str(&text).unwrap_or_default()),
                Message::Close(Some(close)) if matches!(close.code, CloseCode::Again | CloseCode::Restart) => {
                    return Err(Probe::Starting);
                }
                Message::Close(Some(close)) if close.code == CloseCode::Policy => {
                    return Err(Rejection::of(&json!({ "message": close.reason.as_str() }))
                        .map_or(Probe::Starting, Probe::Rejected));
                }
                _ => {}
            }
        }
    }
}

fn diagnose(error: Error) -> Probe {
    match error {
        Error::Io(error) if error.kind() == ErrorKind::TimedOut => Probe::Silent,
        Error::Http(response) => match response.status().as_u16() {
            503 => Probe::Starting,
            429 => Probe::Rejected(Rejection::RateLimited),
            status => Probe::Foreign(format!("it answers with HTTP status {status}")),
        },
        Error::Protocol(tungstenite::error::ProtocolError::HttparseError(_)) => {
            Probe::Foreign("it does not speak HTTP".to_owned())
        }
        _ => Probe::Foreign("it hangs up without an answer".to_owned()),
    }
}
