//! Finding the install the way OpenClaw does.

use std::env;
use std::path::{Component, Path, PathBuf};
use std::str::FromStr;

/// The state folders of the product's earlier names, in the order OpenClaw tries them.
pub const LEGACY_STATE_DIRS: [&str; 3] = [".clawdbot", ".moltbot", ".moldbot"];
pub const STATE_DIR: &str = ".openclaw";
/// The config's name, then its earlier names.
pub const CONFIG_NAMES: [&str; 4] = ["openclaw.json", "clawdbot.json", "moltbot.json", "moldbot.json"];

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot tell where the home folder is; set HOME or OPENCLAW_HOME")]
    NoHome,
    #[error("{0:?} is not a profile name; use letters, digits, `-` and `_`")]
    Profile(String),
}

/// A name that keeps a separate install in `~/.openclaw-NAME`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Profile(String);

impl Profile {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for Profile {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let valid = name.len() <= 64
            && name.starts_with(|c: char| c.is_ascii_alphanumeric())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'));
        if valid { Ok(Self(name.to_owned())) } else { Err(Error::Profile(name.to_owned())) }
    }
}

#[derive(Debug, Clone)]
pub struct Paths {
    /// The account's home, where other programs keep their files.
    pub user_home: PathBuf,
    /// What `~` means to OpenClaw: `OPENCLAW_HOME`, else the account's home.
    pub home: PathBuf,
    pub state: PathBuf,
    /// Whether `OPENCLAW_STATE_DIR` chose the state folder.
    pub state_overridden: bool,
    pub config: PathBuf,
    pub credentials: PathBuf,
    /// `None` for the default profile.
    pub profile: Option<Profile>,
}

impl Paths {
    /// Finds the install from this process's environment; `profile` overrides `OPENCLAW_PROFILE`.
    pub fn discover(profile: Option<Profile>) -> Result<Self, Error> {
        let profile = match profile {
            None => variable(&["OPENCLAW_PROFILE"]).map(|name| name.to_string_lossy().parse()).transpose()?,
            named => named,
        }
        .filter(|profile: &Profile| !profile.0.eq_ignore_ascii_case("default"));

        let moved_home = variable(&["OPENCLAW_HOME"]);
        let user_home = variable(&["HOME"]).or_else(env::home_dir).or(moved_home.clone()).ok_or(Error::NoHome)?;
        let user_home = absolute(&user_home);
        let home = moved_home.map_or_else(|| user_home.clone(), |path| expand(&path, &user_home));
        let setting = |names: &[&str]| variable(names).map(|path| expand(&path, &home));

        let chosen_state = setting(&["OPENCLAW_STATE_DIR", "CLAWDBOT_STATE_DIR"]);
        let state_overridden = chosen_state.is_some();
        let folders: Vec<_> = match (chosen_state, &profile) {
            (Some(state), _) => vec![state],
            (None, Some(Profile(name))) => vec![home.join(format!("{STATE_DIR}-{name}"))],
            (None, None) => [STATE_DIR].iter().chain(&LEGACY_STATE_DIRS).map(|name| home.join(name)).collect(),
        };
        let state = folders.iter().find(|folder| folder.exists()).unwrap_or(&folders[0]).clone();
        let config = setting(&["OPENCLAW_CONFIG_PATH", "CLAWDBOT_CONFIG_PATH"])
            .or_else(|| {
                let mut candidates = folders.iter().flat_map(|folder| CONFIG_NAMES.map(|name| folder.join(name)));
                candidates.find(|path| crate::files::occupied(path))
            })
            .unwrap_or_else(|| state.join(CONFIG_NAMES[0]));
        let credentials = setting(&["OPENCLAW_OAUTH_DIR"]).unwrap_or_else(|| state.join("credentials"));
        Ok(Self { user_home, home, state, state_overridden, config, credentials, profile })
    }

    /// The paths of a default install in `home`, whatever the environment says.
    pub fn in_home(home: &Path) -> Self {
        let state = home.join(STATE_DIR);
        Self {
            user_home: home.to_owned(),
            home: home.to_owned(),
            config: state.join(CONFIG_NAMES[0]),
            credentials: state.join("credentials"),
            state,
            state_overridden: false,
            profile: None,
        }
    }

    /// A path as a user wrote it in the config, made absolute.
    pub fn expand(&self, path: &str) -> PathBuf {
        expand(Path::new(path.trim()), &self.home)
    }

    /// A path from our command line or from another program, made absolute. There `~` does not follow `OPENCLAW_HOME`.
    pub fn expand_user(&self, path: impl AsRef<Path>) -> PathBuf {
        expand(path.as_ref(), &self.user_home)
    }

    /// The folder that another program's variable names, such as `CODEX_HOME`.
    pub fn folder_from(&self, name: &str) -> Option<PathBuf> {
        variable(&[name]).map(|folder| self.expand_user(folder))
    }

    /// `agents/ID` in the state folder.
    pub fn agent(&self, id: &str) -> PathBuf {
        self.state.join("agents").join(id)
    }

    /// `-NAME` for a named profile, as its workspace, service and logs have it; else nothing.
    pub fn profile_suffix(&self) -> String {
        self.profile.as_ref().map(|Profile(name)| format!("-{name}")).unwrap_or_default()
    }

    /// `--profile NAME` for a named profile; else nothing.
    pub fn profile_arguments(&self) -> impl Iterator<Item = &str> {
        self.profile.iter().flat_map(|Profile(name)| ["--profile", name])
    }

    /// The folder of our own files: journals and parked values.
    pub fn clawdoctor(&self) -> PathBuf {
        self.state.join("clawdoctor")
    }

    pub fn dotenv(&self) -> PathBuf {
        self.state.join(".env")
    }
}

/// The first of these variables that is set and not blank.
fn variable(names: &[&str]) -> Option<PathBuf> {
    names
        .iter()
        .filter_map(env::var_os)
        .map(|value| value.to_str().map_or_else(|| PathBuf::from(&value), |text| text.trim().into()))
        .find(|path| !path.as_os_str().is_empty())
}

fn expand(path: &Path, home: &Path) -> PathBuf {
    absolute(&path.strip_prefix("~").map_or_else(|_| path.to_owned(), |rest| home.join(rest)))
}

/// Makes a path absolute and folds `..` by its text alone, as Node does.
pub fn absolute(path: &Path) -> PathBuf {
    let mut folded = PathBuf::new();
    for part in std::path::absolute(path).unwrap_or_else(|_| path.to_owned()).components() {
        match part {
            Component::ParentDir => _ = folded.pop(),
            other => folded.push(other),
        }
    }
    folded
}
