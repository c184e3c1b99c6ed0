//! What must hold before a bundle leaves the machine. It reads the bundle from the disk, whoever made it.

use std::io::{self, Read};
use std::path::Path;

use flate2::read::MultiGzDecoder;
use openclaw::config::KeyPath;
use openclaw::files::{self, MIB};
use openclaw::secrets::Secrets;
use serde_json::Value;

use super::bundle::{MANIFEST, VERSION};
use super::scrub::{self, Scrubber, Style};

/// Starchild's importer downloads no more.
const LARGEST_BUNDLE: u64 = 50 * MIB;
const LARGEST_UNPACKED: u64 = 4096 * MIB;
const LARGEST_JSON: u64 = 16 * MIB;

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("this is a Starchild machine ({0}), and the relay takes only bundles from other platforms")]
    OnStarchild(String),
    #[error("the bundle comes from Starchild itself, and the relay takes only bundles from other platforms")]
    FromStarchild,
    #[error("the bundle is too large: {} MiB, where Starchild takes {} MiB. Export again with fewer files", .0.div_ceil(MIB), LARGEST_BUNDLE / MIB)]
    TooLarge(u64),
    #[error("the bundle is malformed: {0}")]
    Malformed(String),
    #[error("the bundle holds a secret, in {0}")]
    Secret(String),
    #[error(transparent)]
    Unreadable(#[from] files::Error),
}

impl From<io::Error> for Refusal {
    fn from(_: io::Error) -> Self {
        Self::Malformed("it is not a whole tar.gz".into())
    }
}

/// Goes by the signs that Starchild's own guard goes by.
pub fn check_machine() -> Result<(), Refusal> {
    let is_sign = |name: &str, value: &str| match name {
        "SC_CALLER_ID" | "SC_GATEWAY_URL" => true,
        "FLY_APP_NAME" => ["starchild", "sc-agent"].iter().any(|part| value.to_lowercase().contains(part)),
        _ => name.starts_with("STARCHILD_"),
    };
    let variable = std::env::vars_os().find(|(name, value)| is_sign(&name.to_string_lossy(), &value.to_string_lossy()));
    let has_layout = || ["/data/workspace", "/data/.starchild"].iter().all(|folder| Path::new(folder).is_dir());
    let sign = variable
        .map(|(name, _)| format!("{} is set", name.display()))
        .or_else(|| has_layout().then(|| "/data/.starchild exists".into()));
    sign.map_or(Ok(()), |sign| Err(Refusal::OnStarchild(sign)))
}

pub fn check_bundle(path: &Path, secrets: &Secrets) -> Result<(), Refusal> {
    let file = files::open(path)?;
    let size = file.metadata()?.len();
    if size > LARGEST_BUNDLE {
        return Err(Refusal::TooLarge(size));
    }
    let mut archive = tar::Archive::new(MultiGzDecoder::new(file).take(LARGEST_UNPACKED));
    let mut has_manifest = false;
    for entry in archive.entries()? {
        let mut entry = entry?;
        let (path, kind) = (String::from_utf8_lossy(&entry.path_bytes()).into_owned(), entry.header().entry_type());
        let name = path.trim_start_matches("./");
        if path.starts_with('/') || path.contains("..") || !(kind.is_file() || kind.is_dir()) {
            return Err(Refusal::Malformed(format!("{path} is not a plain file or folder inside it")));
        }
        has_manifest |= name == MANIFEST;
        let has_secret = if name.ends_with(".json") && !name.starts_with("files/") {
            let value = serde_json::from_reader(io::BufReader::new(entry.take(LARGEST_JSON)))
                .map_err(|_| Refusal::Malformed(format!("{name} is not JSON")))?;
            check_shape(name, &value)?;
            KeyPath::strings(&value)
                .iter()
                .any(|(_, text)| !scrub::find(secrets, text.as_bytes(), Style::Prose).is_empty())
        } else {
            let mut scrubber = Scrubber::new(&mut entry, secrets, Style::of_file(name));
            io::copy(&mut scrubber, &mut io::sink())?;
            scrubber.found > 0
        };
        if has_secret || !secrets.find(name.as_bytes()).is_empty() {
            return Err(Refusal::Secret(name.to_owned()));
        }
    }
    // The checksum of a gzip stream is at its very end.
    io::copy(&mut archive.into_inner(), &mut io::sink())?;
    has_manifest.then_some(()).ok_or_else(|| Refusal::Malformed(format!("it has no {MANIFEST}")))
}

fn check_shape(name: &str, value: &Value) -> Result<(), Refusal> {
    let all = |list: &str, fits: fn(&Value) -> bool| value[list].as_array().is_some_and(|items| items.iter().all(fits));
    let fits = match name {
        MANIFEST if value["source"].as_str().is_some_and(|source| source.to_lowercase().contains("starchild")) => {
            return Err(Refusal::FromStarchild);
        }
        MANIFEST => value["version"] == VERSION && value["source"].is_string(),
        "memory/agent.json" | "memory/user.json" => all("entries", Value::is_string),
        "tasks/tasks.json" => all("tasks", |task| task["title"].is_string() && task["schedule"].is_string()),
        "env/keys.json" if !all("keys", |key| key.get("value").is_none()) && value["keys"].is_array() => {
            return Err(Refusal::Secret(name.to_owned()));
        }
        "env/keys.json" => all("keys", |key| key["key"].is_string()),
        _ => value.is_object(),
    };
    fits.then_some(())
        .ok_or_else(|| Refusal::Malformed(format!("{name} does not have the fields that Starchild reads")))
}
