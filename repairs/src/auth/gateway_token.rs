//! Giving the gateway a new token.

use openclaw::config::{Document, Draft, KeyPath};
use openclaw::files::{self, MIB, Optional};
use openclaw::paths::Paths;

use crate::{Action, Content};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the system gives no randomness: {0}")]
    Randomness(getrandom::Error),
    #[error(transparent)]
    Read(#[from] files::Error),
}

/// 192 bits in hexadecimal, as OpenClaw makes its own.
fn generate() -> Result<String, Error> {
    let mut bytes = [0; 24];
    getrandom::fill(&mut bytes).map_err(Error::Randomness)?;
    Ok(bytes.iter().map(|byte| format!("{byte:02x}")).collect())
}

/// Writes a new token into the config, and makes the gateway ask for it.
pub fn in_config(config: &std::sync::Arc<Document>) -> Result<Action, Error> {
    let mut draft = Draft::new(config);
    draft.set(&KeyPath::from("gateway.auth.mode"), "token");
    draft.set(&KeyPath::from("gateway.auth.token"), generate()?);
    Ok(Action::edit(&draft))
}

/// Sets the variable that the config refers to in `.env`, so that the reference stays one.
pub fn in_dotenv(paths: &Paths, variable: &str) -> Result<Action, Error> {
    let before = files::read(&paths.dotenv(), 8 * MIB).optional()?;
    let mut after = before.clone().unwrap_or_default();
    if str::from_utf8(&after).is_err() {
        return Err(files::Error::new(&paths.dotenv(), files::Cause::NotUtf8).into());
    }
    let newline = if after.windows(2).any(|pair| pair == b"\r\n") { "\r\n" } else { "\n" };
    if after.last().is_some_and(|last| *last != b'\n') {
        after.extend(newline.bytes());
    }
    after.extend(format!("{variable}={}{newline}", generate()?).bytes());
    Ok(Action::write(paths.dotenv(), Content::Opaque(after), before))
}
