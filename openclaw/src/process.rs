//! Running another program, never through a shell and never without a deadline.

use std::ffi::OsStr;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;
use std::{fmt, thread};

use serde::{Deserialize, Serialize};
use wait_timeout::ChildExt;

use crate::access::Owner;
use crate::files::MIB;

const OUTPUT_LIMIT: u64 = 64 * MIB;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Command {
    pub program: String,
    pub args: Vec<String>,
    /// Set on top of our own environment.
    pub env: Vec<(String, String)>,
    pub folder: Option<PathBuf>,
    pub input: Option<String>,
    /// Who it runs as, when we are root.
    pub user: Option<Owner>,
    pub deadline: Duration,
}

#[derive(Debug)]
pub struct Output {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot run `{0}`: {1}")]
    Start(String, io::Error),
    #[error("`{0}` did not finish within {1:?}")]
    Deadline(String, Duration),
    #[error("`{command}` failed ({status}): {said}")]
    Failed { command: String, status: ExitStatus, said: String },
}

impl Command {
    /// A command with a deadline of five seconds.
    pub fn new(program: impl AsRef<OsStr>, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        Self {
            program: text(program),
            args: args.into_iter().map(text).collect(),
            env: Vec::new(),
            folder: None,
            input: None,
            user: None,
            deadline: Duration::from_secs(5),
        }
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.env.push((name.to_owned(), text(value)));
        self
    }

    pub fn in_folder(self, folder: &Path) -> Self {
        Self { folder: Some(folder.to_owned()), ..self }
    }

    pub fn input(self, input: String) -> Self {
        Self { input: Some(input), ..self }
    }

    /// Runs as the owner of `path` when we are root, so that what it creates there stays theirs.
    pub fn as_owner_of(self, path: &Path) -> Self {
        Self { user: Owner::nearest(path), ..self }
    }

    pub fn within(self, deadline: Duration) -> Self {
        Self { deadline, ..self }
    }

    /// The standard output of a run that must succeed.
    pub fn run(&self) -> Result<String, Error> {
        let Output { status, stdout, stderr } = self.output()?;
        if status.success() {
            return Ok(stdout);
        }
        let lines: Vec<_> = if stderr.trim().is_empty() { &stdout } else { &stderr }.trim().lines().collect();
        let said = lines[lines.len().saturating_sub(3)..].join(" ");
        Err(Error::Failed { command: self.to_string(), status, said })
    }

    /// Runs to its end, whatever its exit status. Past the deadline it is killed.
    pub fn output(&self) -> Result<Output, Error> {
        let failed = |error| Error::Start(self.to_string(), error);
        let mut child = self.piped().spawn().map_err(failed)?;
        if let (Some(mut stdin), Some(input)) = (child.stdin.take(), self.input.clone()) {
            thread::spawn(move || stdin.write_all(input.as_bytes()));
        }
        let (stdout, stderr) = (drain(child.stdout.take()), drain(child.stderr.take()));
        let Some(status) = child.wait_timeout(self.deadline).map_err(failed)? else {
            _ = child.kill().and_then(|()| child.wait());
            return Err(Error::Deadline(self.to_string(), self.deadline));
        };
        Ok(Output { status, stdout: collect(&stdout), stderr: collect(&stderr) })
    }

    /// The command with all three streams piped, for a caller that talks to it and keeps the deadline itself.
    pub fn piped(&self) -> std::process::Command {
        let mut command = std::process::Command::new(&self.program);
        command.args(&self.args).envs(self.env.iter().cloned());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        if let Some(folder) = &self.folder {
            command.current_dir(folder);
        }
        #[cfg(unix)]
        if let Some(user) = self.user.filter(|_| Owner::current().is_root()) {
            use std::os::unix::process::CommandExt;
            command.uid(user.uid).gid(user.gid);
        }
        command
    }
}

/// The command line as a user could paste it into a shell.
impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&quote(&self.program))?;
        self.args.iter().try_for_each(|arg| write!(f, " {}", quote(arg)))
    }
}

/// One word for a shell, for the commands that we advise.
pub fn quote(word: impl AsRef<OsStr>) -> String {
    let word = text(word);
    shlex::try_quote(&word).map_or_else(|_| format!("{word:?}"), String::from)
}

fn text(value: impl AsRef<OsStr>) -> String {
    value.as_ref().to_string_lossy().into_owned()
}

fn drain(pipe: Option<impl Read + Send + 'static>) -> Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::channel();
    if let Some(mut pipe) = pipe.map(|pipe| pipe.take(OUTPUT_LIMIT)) {
        thread::spawn(move || {
            let mut buffer = [0; 16 * 1024];
            while let Ok(count @ 1..) = pipe.read(&mut buffer) {
                _ = sender.send(buffer[..count].to_vec());
            }
        });
    }
    receiver
}

/// A daemon that the program left behind may hold the pipe open, so the end of it is not waited for long.
fn collect(chunks: &Receiver<Vec<u8>>) -> String {
    let give_up = std::time::Instant::now() + Duration::from_secs(1);
    let next = || chunks.recv_timeout(give_up.checked_duration_since(std::time::Instant::now())?).ok();
    String::from_utf8_lossy(&std::iter::from_fn(next).flatten().collect::<Vec<_>>()).into_owned()
}
