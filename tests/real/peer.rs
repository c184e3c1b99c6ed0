//! A real program, run on a scratch home with a network of its own that has only loopback.
#![allow(dead_code, reason = "the benchmark uses a part")]

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::{Home, Ran, is_root};

/// The releases that judge us: the oldest layout, the middle one and the newest.
pub const RELEASES: [&str; 3] = ["2026.2.12", "2026.6.35", "2026.9.6"];

pub struct Peer {
    root: PathBuf,
    name: String,
}

impl Peer {
    /// `hermes`, `codex` or `openclaw-VERSION`. It is installed on first use.
    pub fn named(name: &str) -> Self {
        let installer = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/real/install.sh");
        let root = Ran::from(Command::new(installer).arg(name)).exits(0).stdout;
        Self { root: root.trim().into(), name: name.to_owned() }
    }

    pub fn openclaw(version: &str) -> Self {
        Self::named(&format!("openclaw-{version}"))
    }

    /// The `plugins` section that gives OpenClaw its Codex import, which is a package of its own.
    pub fn codex_provider() -> serde_json::Value {
        let package = Self::named("codex-provider").folder().join("node_modules/@openclaw/codex");
        serde_json::json!({ "load": { "paths": [package] }, "entries": { "codex": { "enabled": true } } })
    }

    /// The script that starts it.
    pub fn launcher(&self) -> PathBuf {
        self.root.join("bin").join(&self.name)
    }

    /// The folder that it is installed in.
    pub fn folder(&self) -> PathBuf {
        self.root.join(&self.name)
    }

    /// An OpenClaw release's npm package.
    pub fn package(&self) -> PathBuf {
        self.folder().join("node_modules/openclaw")
    }

    pub fn node(&self) -> PathBuf {
        self.root.join("node/bin/node")
    }

    /// Makes an OpenClaw release the installed one of `home`, as npm would.
    pub fn install_in(&self, home: &Home) {
        home.link("bin/openclaw", self.package().join("openclaw.mjs"));
        home.link("bin/node", self.node());
    }

    /// Any program in a network of its own. A gateway and its client must be started from one script in here.
    pub fn jail(&self, home: &Home, program: impl AsRef<Path>) -> Command {
        let folders =
            [home.path("bin"), self.root.join("node/bin"), "/usr/bin".into(), "/bin".into(), "/usr/sbin".into()];
        let mut command = home.program("/usr/bin/unshare");
        command.env("PATH", std::env::join_paths(folders).unwrap()).env("LANG", "C.UTF-8");
        command.env_remove("OPENCLAW_GATEWAY_PORT").env_remove("SYSTEMD_UNIT_PATH");
        command.arg(if is_root() { "-n" } else { "-rn" }).args(["sh", "-c", r#"ip link set lo up && exec "$@""#, "sh"]);
        command.arg(program.as_ref());
        command
    }

    /// The program itself, with arguments split at spaces.
    pub fn run(&self, home: &Home, args: &str) -> Ran {
        Ran::from(self.jail(home, self.launcher()).args(args.split_whitespace()))
    }

    /// A home as this OpenClaw release sets it up.
    pub fn onboarded(&self) -> Home {
        let home = Home::new();
        let args = "onboard --non-interactive --accept-risk --mode local --auth-choice apiKey --anthropic-api-key sk-ant-made-up \
                    --skip-health --skip-channels --skip-skills --skip-ui --no-install-daemon";
        self.run(&home, args).exits(0);
        home
    }
}
