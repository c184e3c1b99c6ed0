use std::cell::LazyCell;
use std::path::Path;

use openclaw::config::{Document, Edit, KeyPath, Segment};
use openclaw::env::{self, Env};
use openclaw::files::{self, MIB, Optional};
use openclaw::release::{Pack, Rule, Version};
use openclaw::{Install, secrets, service};
use repairs::{Action, Class, Content, Repair, backups, syntax};
use serde_json::Value;

use crate::{Check, Finding, Outcome, Severity, Skip};

pub const CHECK: Check = Check {
    id: "config/env-refs",
    what: "Every `${NAME}` in the config is set, and no look-alike, placeholder or redaction mark stands in for a value.",
    why: "OpenClaw takes such text as it is, so a login fails with a baffling error. Early releases do not start with an unset variable.",
    repair: "Respells a look-alike as `${NAME}` if that variable is set, takes a field that holds a placeholder from the newest \
             backup that has it, and saves a UTF-16 `.env` as UTF-8.",
    run,
};

/// From this release on, a secret may also be written `$NAME`.
const BARE_DOLLAR: Version = Version::new(2026, 5, 18);
const REDACTION_MARK: &str = "__OPENCLAW_REDACTED__";

fn run(install: &Install) -> Outcome {
    let config = install.config()?;
    let mut findings: Vec<_> = Env::files(&install.paths).iter().filter_map(|file| unreadable_env_file(file)).collect();
    let backups = LazyCell::new(|| {
        backups::of(&install.paths, &install.paths.config).map(|backup| backup.value).collect::<Vec<_>>()
    });
    for (path, text) in KeyPath::strings(config.value()) {
        let is_secret = path.name().is_some_and(secrets::is_secret_name);
        let unset = |name, refused| (!is_set(install, name)).then(|| unset(install, config, &path, name, refused));
        let refuses = || Pack::nearest(install.release()).enforces(Rule::VariablesAreSet);
        findings.extend(env::references(text).filter_map(|name| unset(name, refuses())));

        if let Some(name) = secret_reference(install, config, &path, text, is_secret) {
            findings.extend(unset(name, false));
        } else if let Some(name) = look_alike(text, is_secret) {
            findings.push(misspelled(install, &path, name)?);
        } else if is_placeholder(text, is_secret) {
            findings.push(unfilled(install, &path, text, &backups)?);
        }
    }
    // Findings of one kind stand together, so that the report groups them.
    findings.sort_by(|a, b| a.hint.cmp(&b.hint));
    Ok(findings)
}

fn is_set(install: &Install, name: &str) -> bool {
    install.env().get(name).is_some() || service::of(install).is_some_and(|service| service.variable(name).is_some())
}

fn unset(install: &Install, config: &Document, path: &KeyPath, name: &str, refused: bool) -> Finding {
    let (severity, effect) =
        if refused { (Severity::Error, ", so the gateway will not start") } else { (Severity::Warning, "") };
    Finding::new(severity, format!("{path} refers to {name}, which is not set{effect}")).at(config, path).hint(format!(
        "set it in {} or, if only the gateway's container has it, run clawdoctor in there",
        install.paths.dotenv().display()
    ))
}

/// The variable of `{ source: "env", id: NAME }`, or of `$NAME` where that is one.
fn secret_reference<'a>(
    install: &Install,
    config: &Document,
    path: &KeyPath,
    text: &'a str,
    is_secret: bool,
) -> Option<&'a str> {
    let is_object = path.name() == Some("id") && config.get(path.parent()?)?["source"] == "env";
    let name = if is_object {
        text
    } else {
        text.strip_prefix('$').filter(|_| is_secret && install.release() >= BARE_DOLLAR)?
    };
    env::is_name(name).then_some(name)
}

/// The variable in a spelling that other programs expand and OpenClaw does not.
fn look_alike(text: &str, is_secret: bool) -> Option<&str> {
    const ANYWHERE: [(&str, &str); 6] =
        [("env:", ""), ("ENV:", ""), ("{env:", "}"), ("${env:", "}"), ("$env:", ""), ("process.env.", "")];
    // Outside a secret, these are as likely a template or a shell command.
    const IN_SECRETS: [(&str, &str); 6] =
        [("${{", "}}"), ("${", "}"), ("$(", ")"), ("{{", "}}"), ("%", "%"), ("$", "")];
    let mut spellings = ANYWHERE.iter().chain(IN_SECRETS.iter().filter(|_| is_secret && !secrets::is_reference(text)));
    let (open, inner) =
        spellings.find_map(|(open, close)| Some((*open, text.strip_prefix(open)?.strip_suffix(close)?.trim())))?;
    let name = inner.split_once(":-").map_or(inner, |(name, _)| name);
    // A password may well start with `$`, and its rest must not be shown as a variable's name.
    let is_likely = match open {
        "$" | "%" => env::is_name(name) && name.contains('_'),
        // `env:prod` is a tag.
        "env:" | "ENV:" => env::is_name(name) || (is_secret && name.contains('_')),
        _ => true,
    };
    (is_likely && env::is_name(&name.to_uppercase())).then_some(name)
}

fn misspelled(install: &Install, path: &KeyPath, name: &str) -> Result<Finding, Skip> {
    let (config, name) = (install.config()?, name.to_uppercase());
    let finding =
        Finding::warning(format!("{path} is taken as plain text: OpenClaw only expands ${{{name}}}")).at(config, path);
    if !is_set(install, &name) {
        return Ok(finding.hint(format!("set the variable in {} and run again", install.paths.dotenv().display())));
    }
    let (value, reason) = (format!("${{{name}}}"), "OpenClaw does not expand this spelling".to_owned());
    let summary = format!("Write {path} as {value}");
    Ok(finding.repair(recommended(summary, Edit::Replace { path: path.clone(), value: value.into(), reason })))
}

fn recommended(summary: String, edit: Edit) -> Repair {
    Repair::new(Class::Recommended, summary, [Action::EditConfig(vec![edit])])
}

fn is_placeholder(text: &str, is_secret: bool) -> bool {
    let plain = text.trim().to_uppercase().replace(['-', ' '], "_");
    let is_marked = text.contains(REDACTION_MARK)
        || matches!(text, "REPLACE_ME" | "CHANGE_ME" | "REDACTED" | "[REDACTED]" | "<redacted>");
    let is_blanked = ["***", "XXXXX", "...", "…"].iter().any(|blank| plain.contains(blank)) || plain == "XXX";
    let is_template = (plain.starts_with('<') && plain.ends_with('>'))
        || plain.ends_with("_HERE")
        || ["YOUR_", "REPLACE_", "PASTE_", "INSERT_", "PLACEHOLDER"]
            .iter()
            .any(|start| plain.trim_start_matches("SK_").starts_with(start))
        || matches!(plain.as_str(), "TODO" | "TBD");
    is_marked || (is_secret && (is_blanked || is_template))
}

fn unfilled(install: &Install, path: &KeyPath, text: &str, backups: &[Value]) -> Result<Finding, Skip> {
    let config = install.config()?;
    let what = if text.contains(REDACTION_MARK) { "OpenClaw's redaction mark" } else { "a placeholder" };
    let finding = Finding::warning(format!("{path} holds {what}, not a value")).at(config, path);
    let alike = backups.iter().filter(|backup| means_the_same(path, backup, config.value()));
    let mut earlier = alike.filter_map(|backup| path.get(backup)?.as_str());
    let Some(value) = earlier.find(|value| !value.is_empty() && !is_placeholder(value, true)) else {
        return Ok(finding.hint("put the real value there, or a ${NAME} that is set"));
    };
    let summary = format!("Take {path} from the newest backup that has it");
    Ok(finding.repair(recommended(summary, Edit::Set { path: path.clone(), value: value.into() })))
}

/// Whether each index in `path` leads to the same entry in both configs. A secret must not go to another agent or server.
fn means_the_same(path: &KeyPath, backup: &Value, config: &Value) -> bool {
    let is_same_entry = |entry: KeyPath| match (entry.get(backup), entry.get(config)) {
        (Some(old), Some(new)) if new.get("id").is_some() => old["id"] == new["id"],
        (Some(old), Some(new)) => {
            // Without an id, all else must agree: the entry's other settings or, of plain items, the rest of the list.
            let list = entry.parent().filter(|_| entry == *path);
            let pair = list.and_then(|list| list.get(backup).zip(list.get(config)));
            let (old, new) = pair.unwrap_or((old, new));
            differ_only_in_placeholders(old, new)
        }
        _ => false,
    };
    path.ancestors().filter(|path| matches!(path.segments(), [.., Segment::Index(_)])).all(is_same_entry)
}

fn differ_only_in_placeholders(old: &Value, new: &Value) -> bool {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => {
            new.iter().all(|(key, new)| old.get(key).is_some_and(|old| differ_only_in_placeholders(old, new)))
        }
        (Value::Array(old), Value::Array(new)) => {
            old.len() == new.len() && old.iter().zip(new).all(|(old, new)| differ_only_in_placeholders(old, new))
        }
        _ => old == new || new.as_str().is_some_and(|text| is_placeholder(text, true)),
    }
}

fn unreadable_env_file(file: &Path) -> Option<Finding> {
    let bytes = match files::read(file, 8 * MIB).optional() {
        Ok(bytes) => bytes?,
        Err(error) => {
            let hint = "its variables count as unset until it can be read";
            return Some(Finding::warning(error.to_string()).in_file(file).hint(hint));
        }
    };
    let save = Action::write(file, Content::Opaque(syntax::from_utf16(&bytes)?.into_bytes()), Some(bytes));
    let repair = Repair::new(Class::Recommended, format!("Save {} as UTF-8", file.display()), [save]);
    Some(
        Finding::error("this file is saved as UTF-16, so OpenClaw sees none of its variables")
            .in_file(file)
            .repair(repair),
    )
}
