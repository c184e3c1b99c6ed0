//! Takes secrets out of imported settings. The config only ever gets a `${VAR}` reference; the value goes to the
//! state folder's `.env`, and only with consent.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::LazyLock;

use openclaw::env;
use regex::{Captures, Regex};
use serde_json::{Map, Value};

use super::change::Change;
use super::fields::Fields;
use super::item::Item;
use super::names;
use super::secrecy::{self, Secrecy};

/// `${NAME}`, Hermes's `${env:NAME}` and Claude's `${NAME:-default}`.
static REFERENCE: LazyLock<Regex> =
    LazyLock::new(|| secrecy::pattern(r"\$\{(?:env:)?([A-Za-z_][A-Za-z0-9_]*)(?::-([^}]*))?\}"));

/// The variables of one import.
#[derive(Default)]
pub struct Vault {
    /// What the source's references stand for.
    pub source: BTreeMap<String, String>,
    /// The names that we gave to secrets, so that two secrets never share one.
    given: HashMap<String, String>,
    read: HashSet<String>,
}

impl Vault {
    /// Whether an imported setting refers to the source's variable `name`.
    pub fn was_read(&self, name: &str) -> bool {
        self.read.contains(name)
    }

    /// Starts on one item. New variables are named `PREFIX_KEY`: a bare `OPENAI_API_KEY` meant for one tool would
    /// become the login of the whole gateway.
    pub fn scope(&mut self, prefix: &str) -> Scope<'_> {
        Scope { vault: self, prefix: prefix.to_owned(), variables: BTreeMap::new(), programs_own: Vec::new() }
    }
}

pub struct Scope<'v> {
    vault: &'v mut Vault,
    prefix: String,
    /// Every variable referred to, with its value if the source has it.
    variables: BTreeMap<String, Option<String>>,
    /// The variables that a program is given, while its arguments are read.
    programs_own: Vec<String>,
}

impl Scope<'_> {
    pub fn environment(&mut self, variables: &Value) -> Map<String, Value> {
        self.named_values(variables, Secrecy::of_name)
    }

    pub fn headers(&mut self, headers: &Value) -> Map<String, Value> {
        self.named_values(headers, Secrecy::of_header)
    }

    fn named_values(&mut self, values: &Value, secrecy: fn(&str) -> Secrecy) -> Map<String, Value> {
        let texts = values.entries().filter_map(|(name, value)| Some((name, value.scalar()?)));
        texts.map(|(name, text)| (name.to_owned(), self.text(name, &text, secrecy(name)).into())).collect()
    }

    /// A value that is known to be a secret.
    pub fn secret(&mut self, key: &str, text: &str) -> String {
        self.text(key, text, Secrecy::Secret)
    }

    /// A command or a folder.
    pub fn path(&mut self, text: &str) -> String {
        self.text("ARG", text, Secrecy::Plain)
    }

    /// A web address, or `None` if OpenClaw would reject it while its variables are unset.
    pub fn address(&mut self, text: &str) -> Option<String> {
        let whole = text.strip_prefix("${").and_then(|rest| rest.strip_suffix('}'));
        self.vault.read.extend(whole.map(str::to_owned));
        let text = whole.and_then(|name| self.vault.source.get(name)).map_or(text, String::as_str).to_owned();
        let address = self.text("URL", &text, Secrecy::Plain);
        url::Url::parse(&address).is_ok_and(|url| url.scheme().starts_with("http")).then_some(address)
    }

    /// Command-line arguments: `--token X`, `--token=X`, `KEY=X` and `Header: X` all name their value.
    /// A reference to one of the variables that the program is `given` is left for the program to expand.
    pub fn arguments(&mut self, arguments: &[String], given: Vec<String>) -> Vec<String> {
        self.programs_own = given;
        let previous = std::iter::once("").chain(arguments.iter().map(String::as_str));
        let arguments = previous.zip(arguments).map(|(previous, argument)| self.argument(previous, argument)).collect();
        self.programs_own.clear();
        arguments
    }

    fn argument(&mut self, previous: &str, argument: &str) -> String {
        let follows_flag = previous.starts_with('-') && !previous.contains('=') && !argument.starts_with('-');
        match argument.split_once(':') {
            Some((name, value)) if follows_flag && matches!(previous, "-H" | "--header" | "--headers") => {
                let space = if value.starts_with(' ') { " " } else { "" };
                format!("{name}:{space}{}", self.text(name, value.trim_start(), Secrecy::of_header(name)))
            }
            _ if follows_flag && Secrecy::of_name(previous) == Secrecy::Secret => self.secret(previous, argument),
            _ => self.text("ARG", argument, Secrecy::Plain),
        }
    }

    /// Free-form settings, judged key by key.
    pub fn tree(&mut self, key: &str, value: &Value) -> Value {
        match value {
            Value::String(text) if Secrecy::of_name(key) == Secrecy::Secret => self.secret(key, text).into(),
            Value::String(text) => self.text(key, text, Secrecy::Plain).into(),
            Value::Number(pin) if Secrecy::of_name(key) == Secrecy::Secret => self.secret(key, &pin.to_string()).into(),
            Value::Array(values) => values.iter().map(|value| self.tree(key, value)).collect(),
            Value::Object(fields) => fields.iter().map(|(key, value)| (key.clone(), self.tree(key, value))).collect(),
            other => other.clone(),
        }
    }

    /// A reference to the source's variable `name`, which OpenClaw will know as `renamed`.
    pub fn reference(&mut self, name: &str, renamed: &str) -> String {
        let renamed = renamed.to_ascii_uppercase();
        self.vault.read.insert(name.to_owned());
        let value = self.vault.source.get(name).filter(|value| !value.is_empty());
        self.variables.insert(renamed.clone(), value.cloned());
        format!("${{{renamed}}}")
    }

    /// Gives the item the variables that its settings refer to.
    pub fn attach(self, mut item: Item) -> Item {
        for (name, value) in self.variables {
            item.secrets.extend(value.map(|value| Change::Variable { name: name.clone(), value }));
            item.variables.push(name);
        }
        item
    }

    fn text(&mut self, key: &str, text: &str, secrecy: Secrecy) -> String {
        let text = self.translate(text);
        let has_reference = text.contains("${") && REFERENCE.is_match(&text);
        if !has_reference && secrecy.covers(&text) {
            let scheme =
                ["Bearer ", "Basic ", "Token "].into_iter().find(|scheme| text.starts_with(scheme)).unwrap_or("");
            return format!("{scheme}{}", self.lift(key, &text[scheme.len()..]));
        }
        let mut rewritten = String::new();
        let mut done = 0;
        for span in secrecy::secret_spans(&text) {
            rewritten += &text[done..span.start];
            rewritten += &self.lift(key, &text[span.clone()]);
            done = span.end;
        }
        rewritten + &text[done..]
    }

    /// Rewrites references in the one form that OpenClaw expands. Harmless values are filled in.
    fn translate(&mut self, text: &str) -> String {
        if !text.contains("${") {
            return text.to_owned();
        }
        let translated = REFERENCE.replace_all(text, |found: &Captures| {
            let name = &found[1];
            self.vault.read.insert(name.to_owned());
            match (self.vault.source.get(name), found.get(2)) {
                (Some(value), _) if secrecy::is_harmless(name, value) => value.clone(),
                (None, _) if self.programs_own.iter().any(|own| own == name) => {
                    let escape = if env::references(&found[0]).next().is_some() { "$" } else { "" };
                    format!("{escape}{}", &found[0])
                }
                // OpenClaw has no syntax for a default.
                (None, Some(default)) if !default.is_empty() => default.as_str().to_owned(),
                _ => self.reference(name, name),
            }
        });
        translated.into_owned()
    }

    fn lift(&mut self, key: &str, secret: &str) -> String {
        let base = names::variable(&format!("{} {key}", self.prefix));
        let mut name = base.clone();
        for attempt in 2.. {
            if self.vault.given.entry(name.clone()).or_insert_with(|| secret.to_owned()) == secret {
                break;
            }
            name = format!("{base}_{attempt}");
        }
        self.variables.insert(name.clone(), Some(secret.to_owned()));
        format!("${{{name}}}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn settings_keep_what_is_harmless_and_lose_what_is_not() {
        for (key, text, expected) in [
            ("LOG_LEVEL", "debug", "debug"),
            ("GREETING", "hello", "hello"),
            ("TOKEN_FILE", "/run/token", "/run/token"),
            ("API_KEY", "ollama", "ollama"),
            ("EXTRA", r#"{"Authorization": "Basic abc"}"#, r#"{"Authorization": "Basic ${X_EXTRA}"}"#),
            ("RUN", "serve --token abc --quiet", "serve --token ${X_RUN} --quiet"),
            ("MAX_TOKENS", "4096", "4096"),
            ("LEVEL", "${LOG_LEVEL:-info}", "info"),
            ("KEY", "${env:OTHER}", "${OTHER}"),
            ("apiKey", "abc", "${X_APIKEY}"),
            ("PGPASSWORD", "1234", "${X_PGPASSWORD}"),
            ("KEY", "${OTHER:-abc}", "${X_KEY}"),
            ("ACME", "hunter2hunter2", "${X_ACME}"),
            ("DB_URL", "postgres://me:p4ss@db/shop", "postgres://me:${X_DB_URL}@db/shop"),
        ] {
            let lifted = Vault::default().scope("x").environment(&serde_json::json!({ key: text }));
            assert_eq!(lifted[key], expected, "{key}={text}");
        }
    }

    #[test]
    fn arguments_lose_their_secrets() {
        let given =
            ["-y", "pkg@1.2.3", "--api-key", "a", "--token=b", "-e", "DB_PASSWORD=c", "--header", "X-Team: Bearer d"];
        let lifted = Vault::default().scope("x").arguments(&given.map(String::from), Vec::new());
        assert_eq!(
            lifted.join(" "),
            "-y pkg@1.2.3 --api-key ${X_API_KEY} --token=${X_ARG} -e DB_PASSWORD=${X_ARG_2} --header X-Team: Bearer ${X_X_TEAM}"
        );
    }

    #[test]
    fn an_address_stays_valid_without_its_secret() {
        let address = |text| Vault::default().scope("x").address(text);
        assert_eq!(address("https://a.test/mcp?v=2&api_key=abc").unwrap(), "https://a.test/mcp?v=2&api_key=${X_URL}");
        assert_eq!(address("https://a.test/s/9f8e7d6c5b4a39281706f5e4/mcp").unwrap(), "https://a.test/s/${X_URL}/mcp");
        assert_eq!(address("${WHOLE_ADDRESS}"), None);
    }
}
