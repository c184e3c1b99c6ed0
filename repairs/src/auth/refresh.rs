//! Trading a refresh token for new tokens, in a JSON store.
//!
//! The provider may accept the old token only once. So all that can fail is done before it is sent,
//! and the repair is irreversible: no journal holds the spent token, and no undo brings it back.

use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;
use openclaw::logins::Secret;
use openclaw::release::Version;
use openclaw::sqlite::json;
use serde_json::{Value, json};

use super::lock::StoreLock;
use crate::{Action, Class, Content, Repair, Replaces, TaskError};

/// Well inside the time after which OpenClaw would break our lock.
const DEADLINE: Duration = Duration::from_secs(20);
/// OpenClaw renews this much early, so that no request starts on a dying token.
const MARGIN_MS: i64 = 5 * 60 * 1000;

/// A provider's token endpoint (RFC 6749, section 6).
#[derive(Debug, Clone)]
pub struct Provider {
    pub token_url: String,
    /// The public id under which OpenClaw logged in.
    pub client_id: &'static str,
    pub encoding: Encoding,
}

#[derive(Debug, Clone, Copy)]
pub enum Encoding {
    Form,
    Json,
}

impl Provider {
    pub fn named(name: &str) -> Option<Self> {
        let (url, client_id, encoding) = match name {
            "anthropic" => {
                ("https://platform.claude.com/v1/oauth/token", "9d1c250a-e61b-44d9-88ed-5944d1962f5e", Encoding::Json)
            }
            "openai-codex" => ("https://auth.openai.com/oauth/token", "app_EMoamEEZ73f0CkXaXp7hrann", Encoding::Form),
            _ => return None,
        };
        Some(Self { token_url: url.to_owned(), client_id, encoding })
    }

    fn exchange(&self, token: &Secret) -> Result<Value, TaskError> {
        let fields =
            [("grant_type", "refresh_token"), ("client_id", self.client_id), ("refresh_token", token.expose())];
        // A redirect would carry the token to a host that nobody agreed to.
        let config = ureq::post(&self.token_url).config().max_redirects(0).http_status_as_error(false);
        let request = config.timeout_global(Some(DEADLINE)).build();
        let mut response = match self.encoding {
            Encoding::Form => request.send_form(fields),
            Encoding::Json => request.send_json(Value::from_iter(fields)),
        }?;
        // The body is never quoted: it may echo the token.
        match response.status().as_u16() {
            200 => response.body_mut().read_json().map_err(|_| "the provider's answer is not JSON".into()),
            status @ (400 | 401) => {
                Err(format!("the provider refused the refresh token (HTTP {status}); log in again").into())
            }
            status => Err(format!("the provider answered HTTP {status}; the login is unchanged").into()),
        }
    }
}

/// The refresh of one login.
#[derive(Debug, Clone)]
pub struct Refresh {
    pub provider: Provider,
    pub store: PathBuf,
    pub profile: String,
    /// The refresh token that the check saw.
    pub token: Secret,
    pub release: Version,
}

impl Refresh {
    pub fn repair(self) -> Repair {
        let summary = format!("Refresh the login {}, which cannot be undone", self.profile);
        let description = format!(
            "send its refresh token to {}, and save the new one in {}",
            self.provider.token_url,
            self.store.display()
        );
        Repair::new(Class::Attended, summary, [Action::task(description, move || self.run())]).irreversible()
    }

    fn run(&self) -> Result<Vec<Action>, TaskError> {
        let lock = StoreLock::take(&self.store, self.release)?;
        let mut store: Value = json::read(&self.store)?.unwrap_or_default();
        let profile = store.get_mut("profiles").and_then(|profiles| profiles.get_mut(&self.profile));
        let Some(profile) = profile.filter(|profile| profile["refresh"] == self.token.expose()) else {
            // The gateway has renewed it since we looked.
            return Ok(Vec::new());
        };

        let answer = self.provider.exchange(&self.token)?;
        profile["access"] =
            answer["access_token"].as_str().ok_or("the provider's answer holds no access token")?.into();
        if let Some(rotated) = answer["refresh_token"].as_str() {
            profile["refresh"] = rotated.into();
        }
        let lifetime = answer["expires_in"].as_i64().unwrap_or(0).saturating_mul(1000);
        profile["expires"] = json!(Timestamp::now().as_millisecond().saturating_add(lifetime) - MARGIN_MS);

        let save = Action::write(&self.store, Content::Opaque(format!("{store:#}\n").into_bytes()), Replaces::Anything);
        // The lock lives as long as this list, and so until the write has ended one way or the other.
        let unlock = Action::task("release the store's lock", move || {
            let _held = &lock;
            Ok(Vec::new())
        });
        Ok(vec![save, unlock])
    }
}
