//! Hands a bundle to the Starchild migration relay, in exactly one request.

use std::fs::File;
use std::time::Duration;

use serde::Deserialize;

pub const PUBLIC_RELAY: &str = "https://sc-agent-migration.fly.dev";
const LONGEST_REPLY: u64 = 64 * 1024;
const LONGEST_QUOTE: usize = 200;

/// What the receiving Starchild agent needs. Both are good for one download within an hour.
#[derive(Debug, Deserialize)]
pub struct Ticket {
    pub code: String,
    pub download_token: String,
}

#[derive(Debug, thiserror::Error)]
pub enum RelayError {
    #[error("`{0}` is not an https address; plain http is accepted only for this machine")]
    Address(String),
    #[error("the relay says that the bundle is too large; export again with fewer files")]
    TooLarge,
    #[error("the relay refused the bundle (HTTP {status}): {message}")]
    Refused { status: u16, message: String },
    #[error("the relay's reply has no code and token. It may have stored the bundle, so the upload was not repeated")]
    BadReply,
    #[error("the relay did not answer within {} s. It may have stored the bundle, so the upload was not repeated", .0.as_secs())]
    Silent(Duration),
    #[error("the upload failed and was not repeated: {0}")]
    Transport(ureq::Error),
}

pub struct Relay {
    endpoint: String,
    is_local: bool,
}

impl Relay {
    pub fn at(address: &str) -> Result<Relay, RelayError> {
        let base = address.trim_end_matches('/');
        let endpoint = format!("{}/paste", base.strip_suffix("/paste").unwrap_or(base));
        let uri: ureq::http::Uri = endpoint.parse().map_err(|_| RelayError::Address(address.to_owned()))?;
        let is_local = matches!(uri.host(), Some("localhost" | "127.0.0.1" | "[::1]"));
        match uri.scheme_str() {
            Some("https") => Ok(Relay { endpoint, is_local }),
            Some("http") if is_local => Ok(Relay { endpoint, is_local }),
            _ => Err(RelayError::Address(address.to_owned())),
        }
    }

    pub fn endpoint(&self) -> &str {
        &self.endpoint
    }

    /// Sends `bundle`. `patience` bounds the connection and the reply; sending gets ten times as long.
    pub fn upload(&self, bundle: File, patience: Duration) -> Result<Ticket, RelayError> {
        let config = ureq::Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .proxy(ureq::Proxy::try_from_env().filter(|_| !self.is_local))
            .timeout_resolve(Some(patience))
            .timeout_connect(Some(patience))
            .timeout_recv_response(Some(patience))
            .timeout_recv_body(Some(patience))
            .timeout_global(Some(patience * 12));
        let failure = |error| match error {
            ureq::Error::Timeout(_) => RelayError::Silent(patience),
            ureq::Error::BodyExceedsLimit(_) => RelayError::BadReply,
            error => RelayError::Transport(error),
        };
        let request = config.build().new_agent().post(&self.endpoint).content_type("application/octet-stream");
        let mut response = request.send(bundle).map_err(failure)?;
        let status = response.status().as_u16();
        let body = response.body_mut().with_config().limit(LONGEST_REPLY).read_to_vec().map_err(failure);
        match status {
            200..300 => serde_json::from_slice(&body?).ok().filter(Ticket::is_plausible).ok_or(RelayError::BadReply),
            413 => Err(RelayError::TooLarge),
            _ => Err(RelayError::Refused { status, message: reason(&body.unwrap_or_default()) }),
        }
    }
}

impl Ticket {
    fn is_plausible(&self) -> bool {
        [&self.code, &self.download_token]
            .iter()
            .all(|text| !text.is_empty() && text.chars().all(|c| c.is_ascii_graphic()))
    }
}

fn reason(body: &[u8]) -> String {
    let reply: serde_json::Value = serde_json::from_slice(body).unwrap_or_default();
    let message = ["message", "error"].iter().find_map(|key| reply.get(key)?.as_str());
    message.unwrap_or(&String::from_utf8_lossy(body)).trim().chars().take(LONGEST_QUOTE).collect()
}
