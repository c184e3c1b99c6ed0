//! A scratch home, and the binary run inside it.
#![allow(dead_code, reason = "each suite uses a part")]

pub mod faults;

use std::collections::BTreeMap;
use std::fs;
use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use assert_fs::TempDir;
use serde_json::Value;
use walkdir::WalkDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_clawdoctor");
pub const CONFIG: &str = ".openclaw/openclaw.json";

/// Every path in a home, with its mode, owner and content.
pub type Tree = BTreeMap<PathBuf, String>;

/// Its PATH is `bin/` inside it, and nothing else.
pub struct Home {
    folder: TempDir,
    /// Where the programs that it runs look for the gateway.
    pub gateway_port: u16,
}

impl Home {
    pub fn new() -> Self {
        Self { folder: TempDir::new().unwrap(), gateway_port: closed_port() }
    }

    pub fn with_config(text: impl AsRef<[u8]>) -> Self {
        let home = Self::new();
        home.write(CONFIG, text);
        home
    }

    /// A private copy of `fixtures/NAME`.
    pub fn from_fixture(name: &str) -> Self {
        let (home, fixture) = (Self::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(name));
        for file in WalkDir::new(&fixture).into_iter().map(Result::unwrap).filter(|entry| entry.file_type().is_file()) {
            home.write(file.path().strip_prefix(&fixture).unwrap(), fs::read(file.path()).unwrap());
        }
        home
    }

    pub fn root(&self) -> &Path {
        self.folder.path()
    }

    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.root().join(relative)
    }

    pub fn mkdir(&self, relative: impl AsRef<Path>) -> PathBuf {
        let path = self.path(relative);
        fs::DirBuilder::new().recursive(true).mode(0o700).create(&path).unwrap();
        path
    }

    /// Writes a private file, and the folders above it.
    pub fn write(&self, relative: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(relative);
        self.mkdir(path.parent().unwrap());
        fs::write(&path, content).unwrap();
        self.chmod(&path, 0o600);
        path
    }

    pub fn link(&self, relative: impl AsRef<Path>, target: impl AsRef<Path>) {
        let path = self.path(relative);
        self.mkdir(path.parent().unwrap());
        std::os::unix::fs::symlink(target, path).unwrap();
    }

    pub fn chmod(&self, relative: impl AsRef<Path>, mode: u32) {
        fs::set_permissions(self.path(relative), fs::Permissions::from_mode(mode)).unwrap();
    }

    pub fn mode(&self, relative: impl AsRef<Path>) -> u32 {
        self.path(relative).metadata().unwrap().mode() & 0o7777
    }

    /// Puts a shell script on this home's PATH.
    pub fn stand_in(&self, name: &str, script: &str) {
        let path = self.write(format!("bin/{name}"), format!("#!/bin/sh\nPATH=/usr/bin:/bin\n{script}\n"));
        self.chmod(path, 0o755);
    }

    pub fn read(&self, relative: impl AsRef<Path>) -> String {
        let path = self.path(relative);
        fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
    }

    pub fn read_json(&self, relative: impl AsRef<Path>) -> Value {
        json5::from_str(&self.read(relative)).unwrap()
    }

    /// The main config file, without the record of our own run.
    pub fn config(&self) -> Value {
        let mut config = self.read_json(CONFIG);
        config.as_object_mut().unwrap().shift_remove("wizard");
        config
    }

    /// Any program, with this home and an otherwise empty environment. It finds none of this machine's services.
    pub fn program(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command
            .env_clear()
            .env("HOME", self.root())
            .env("PATH", self.path("bin"))
            .env("SYSTEMD_UNIT_PATH", self.path("system"))
            .env("OPENCLAW_GATEWAY_PORT", self.gateway_port.to_string())
            .current_dir(self.root())
            .stdin(Stdio::null());
        command
    }

    /// The binary, with arguments split at spaces.
    pub fn command(&self, args: &str) -> Command {
        let mut command = self.program(BINARY);
        command.args(args.split_whitespace());
        command
    }

    pub fn run(&self, args: &str) -> Ran {
        Ran::from(&mut self.command(args))
    }

    pub fn tree(&self) -> Tree {
        let describe = |entry: walkdir::DirEntry| {
            let metadata = entry.metadata().unwrap();
            let content = match entry.file_type() {
                kind if kind.is_symlink() => format!("-> {}", entry.path().read_link().unwrap().display()),
                kind if kind.is_file() => fs::read(entry.path()).unwrap_or_default().escape_ascii().to_string(),
                _ => String::new(),
            };
            let path = entry.path().strip_prefix(self.root()).unwrap().to_owned();
            (path, format!("{:o} {}:{} {content}", metadata.mode(), metadata.uid(), metadata.gid()))
        };
        WalkDir::new(self.root()).min_depth(1).into_iter().flatten().map(describe).collect()
    }

    /// The tree without our journal, which outlives an undo.
    pub fn users_tree(&self) -> Tree {
        let is_ours = |path: &Path| {
            path.ends_with("clawdoctor")
                || ["clawdoctor/runs", "clawdoctor/lock"]
                    .iter()
                    .any(|ours| path.ancestors().any(|above| above.ends_with(ours)))
        };
        self.tree().into_iter().filter(|(path, _)| !is_ours(path)).collect()
    }
}

/// A port on which nothing can listen, because it is the near end of a connection that stays open.
pub fn closed_port() -> u16 {
    static CONNECTION: LazyLock<(TcpStream, TcpListener)> = LazyLock::new(|| {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        (TcpStream::connect(listener.local_addr().unwrap()).unwrap(), listener)
    });
    CONNECTION.0.local_addr().unwrap().port()
}

#[derive(Debug)]
pub struct Ran {
    /// `None` if a signal ended it.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<&mut Command> for Ran {
    fn from(command: &mut Command) -> Self {
        let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let ran = Self { code: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) };
        if command.get_program() == BINARY && ran.stdout.starts_with("{\n") {
            assert_fits_schema(&ran.json());
        }
        ran
    }
}

/// Every JSON object that any test gets from the binary is held to the published schema.
fn assert_fits_schema(output: &Value) {
    static SCHEMA: LazyLock<(boon::Schemas, boon::SchemaIndex)> = LazyLock::new(|| {
        let (mut schemas, path) =
            (boon::Schemas::new(), concat!(env!("CARGO_MANIFEST_DIR"), "/docs/output.schema.json"));
        let root = boon::Compiler::new().compile(path, &mut schemas).unwrap();
        (schemas, root)
    });
    SCHEMA.0.validate(output, SCHEMA.1).unwrap_or_else(|error| panic!("{error:#}\n{output:#}"));
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "no {text:?} in:\n{}{}",
            self.stdout,
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Self {
        assert!(
            !self.stdout.contains(text) && !self.stderr.contains(text),
            "{text:?} in:\n{}{}",
            self.stdout,
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}:\n{}{}", self.stdout, self.stderr))
    }

    /// The findings of one check, or of a family such as `config/`, from a `--json` run.
    #[track_caller]
    pub fn findings(&self, id: &str) -> Vec<Value> {
        let all = self.json()["findings"].as_array().unwrap().clone();
        all.into_iter().filter(|finding| finding["checkId"].as_str().unwrap().starts_with(id)).collect()
    }
}

/// Tests that change owners or mount something need root; elsewhere they end early.
pub fn is_root() -> bool {
    nix::unistd::geteuid().is_root()
}

/// Holds a generated page to its source. `UPDATE_DOCS=1 cargo test` rewrites it.
#[track_caller]
pub fn assert_current(page: &str, generated: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(page);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&path, generated).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap() == generated, "{page} is out of date; run `UPDATE_DOCS=1 cargo test`");
}
