//! What a service's command means: the runtime, the entry script, the port.

use std::path::{Path, PathBuf};

use super::{PRODUCTS, Service, Word, names_product};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Runtime {
    Node,
    Bun,
}

impl Word {
    /// The last part of a path of any system, in lower case and without `.exe` or `.cmd`.
    fn program_name(&self) -> String {
        let name = self.value.rsplit(['/', '\\']).next().unwrap_or_default().to_lowercase();
        name.trim_end_matches(".exe").trim_end_matches(".cmd").to_owned()
    }
}

/// Looks through `env` and `sh -c` to the command that they run.
pub(super) fn unwrap(mut words: Vec<Word>) -> Vec<Word> {
    if words.first().is_some_and(|word| word.program_name() == "env")
        && words.get(1).is_some_and(|word| !word.value.starts_with('-') && !word.value.contains('='))
    {
        words.remove(0);
    }
    match words.as_slice() {
        [shell, flags @ .., script]
            if ["sh", "bash", "zsh", "dash"].contains(&shell.program_name().as_str())
                && flags.last().is_some_and(|flag| flag.value.starts_with('-') && flag.value.ends_with('c')) =>
        {
            let inner = shlex::split(&script.value).unwrap_or_default().into_iter();
            let inner = inner.map(|value| Word { value, place: script.place.clone(), syntax: None, is_known: false });
            [shell.clone()].into_iter().chain(inner).collect()
        }
        _ => words,
    }
}

impl Service {
    /// The first word, if it is Node or Bun.
    pub fn runtime(&self) -> Option<(Runtime, &Word)> {
        let word = self.command.first()?;
        match word.program_name().as_str() {
            "node" | "nodejs" => Some((Runtime::Node, word)),
            "bun" => Some((Runtime::Bun, word)),
            _ => None,
        }
    }

    /// The script that the runtime is given, or the `openclaw` program where that comes first.
    pub fn entry(&self) -> Option<&Word> {
        let is_product = |word: &Word| PRODUCTS.contains(&word.program_name().as_str());
        if self.runtime().is_none() {
            return self.command.first().filter(|word| is_product(word) || word.value.ends_with("openclaw.mjs"));
        }
        let is_script = |word: &Word| [".js", ".mjs", ".cjs", ".ts"].iter().any(|end| word.value.ends_with(end));
        let is_preload = |flag: &Word| ["-r", "--require", "--import", "--loader"].contains(&flag.value.as_str());
        let mut pairs = self.command.iter().zip(self.command.iter().skip(1));
        pairs
            .find(|(before, word)| {
                !word.value.starts_with('-') && !is_preload(before) && (is_script(word) || is_product(word))
            })
            .map(|(_, word)| word)
    }

    /// The file that a word names; `None` if that is only known at the start.
    pub fn path_of(&self, word: &Word) -> Option<PathBuf> {
        let path = Path::new(word.is_known.then_some(&word.value)?);
        let is_program = self.command.first().is_some_and(|first| std::ptr::eq(first, word));
        match &self.folder {
            _ if path.is_absolute() => Some(path.to_owned()),
            _ if is_program => self.which(&word.value),
            folder => Some(folder.as_ref()?.join(path)),
        }
    }

    /// The folders in which it looks for programs.
    pub fn search_path(&self) -> &str {
        let default = match self.kind() {
            super::Kind::Systemd => "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
            super::Kind::Launchd => "/usr/bin:/bin:/usr/sbin:/sbin",
            super::Kind::Schtasks => "",
        };
        self.variable("PATH").map_or(default, |path| &path.value)
    }

    /// Where it finds a program.
    pub fn which(&self, program: &str) -> Option<PathBuf> {
        which::which_in(program, Some(self.search_path()), "/").ok()
    }

    /// The value of `--name VALUE` or `--name=VALUE`, and the word that holds it. The last one counts.
    pub fn option(&self, name: &str) -> Option<(&Word, &str)> {
        self.command.iter().enumerate().rev().find_map(|(index, word)| match word.value.strip_prefix(name)? {
            "" => self.command.get(index + 1).map(|next| (next, next.value.as_str())),
            rest => Some((word, rest.strip_prefix('=')?)),
        })
    }

    /// The port that it imposes on the gateway, whatever the config says. In a container or behind a
    /// script the port may be mapped to another, so only a plain command has one.
    pub fn port(&self) -> Option<u16> {
        self.entry()?;
        let variable = || self.product_variable("GATEWAY_PORT").map(|variable| variable.value.as_str());
        self.option("--port").map(|(_, port)| port).or_else(variable)?.trim().parse().ok()
    }

    /// Whether the command starts a gateway, unlike `openclaw node run` or `openclaw gateway restart`.
    pub fn starts_gateway(&self) -> bool {
        let mut rest = self.command.iter().map(|word| word.value.as_str()).skip_while(|word| *word != "gateway");
        let runs =
            rest.next().is_some() && rest.next().is_none_or(|next| next == "run" || next.starts_with(['-', '>', '<']));
        runs && (names_product(self.name()) || self.command.iter().any(|word| names_product(&word.value)))
    }
}
