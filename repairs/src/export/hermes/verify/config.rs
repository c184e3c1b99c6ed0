//! Traps in a profile's config and memory.

use std::path::Path;

use jiff::civil::Date;
use openclaw::Install;
use openclaw::files::{self, MIB};
use serde_json::Value;

use super::Severity::{Error, Info, Warning};
use super::{Subject, channels};
use crate::export::hermes::receipt::Receipt;
use crate::export::hermes::{bedrock, cron, memory, memory_provider, patches};
use crate::export::source::models::BEDROCK;

pub fn check(subject: &mut Subject, install: &Install) {
    if subject.config.is_object() {
        working_folder(subject, install);
        models(subject);
    }
    memories(subject);
    left_behind(subject);
    if let Some(warning) = memory_provider::warning(&subject.home, &subject.config, &subject.env, install) {
        subject.report(
            Warning,
            "hermes/memory-provider",
            warning,
            "Point it at a server of your own, or run: hermes memory off",
        );
    }
}

fn working_folder(subject: &mut Subject, install: &Install) {
    const CHECK: &str = "hermes/working-folder";
    let (terminal, root) = (&subject.config["terminal"], subject.home.root().dir);
    let is_local = terminal["backend"].as_str().is_none_or(|backend| backend == "local");
    let runs_unattended = !channels::logins(subject).is_empty() || subject.json(cron::FILE)["jobs"].get(0).is_some();
    let named = terminal["cwd"].as_str().or(subject.env.get("MESSAGING_CWD")).filter(|cwd| !cwd.is_empty());
    let folder = named.filter(|cwd| Path::new(cwd).is_absolute() || cwd.starts_with('~'));
    let folder = folder.map(|cwd| files::resolve(&install.paths.expand_user(Path::new(cwd))));
    let trap = match (named, folder) {
        (None, _) if runs_unattended => {
            Some("is not set, so the gateway and cron jobs work wherever they were started".into())
        }
        (Some(cwd), None) if !cwd.starts_with('$') => {
            Some(format!("is {cwd:?}, which is another folder for the terminal, the gateway and cron"))
        }
        (_, Some(folder)) if is_local && !folder.is_dir() => {
            Some(format!("is {}, which does not exist", folder.display()))
        }
        (_, Some(folder)) if folder.starts_with(files::resolve(&install.paths.state)) => {
            Some("is inside OpenClaw's state folder".into())
        }
        (_, Some(folder)) if folder == files::resolve(&subject.home.dir) => {
            Some("is the profile's own folder, with its keys and database".into())
        }
        (_, Some(folder)) if folder.starts_with(files::resolve(&root.join(patches::CHECKOUT))) => {
            Some("is inside Hermes's code, which an upgrade replaces".into())
        }
        _ => None,
    };
    if let Some(trap) = trap {
        subject.report(
            Warning,
            CHECK,
            format!("terminal.cwd {trap}."),
            "Set it to the absolute path of a folder for the agent's work.",
        );
    }
    if patches::is_checkout(&subject.home.dir) {
        let hint = "Move the code elsewhere, or point HERMES_HOME at a folder of its own.";
        subject.report(
            Warning,
            "hermes/code-and-data",
            "The profile's data lies among Hermes's code, which an upgrade replaces.",
            hint,
        );
    }
}

fn models(subject: &mut Subject) {
    let config = subject.config.clone();
    let text = |value: &Value| value.as_str().filter(|text| !text.is_empty()).map(str::to_owned);
    let primary = text(&config["model"]["default"])
        .or(text(&config["model"]))
        .map(|model| (text(&config["model"]["provider"]), model));
    let fallbacks = config["fallback_providers"].as_array().into_iter().flatten();
    let fallbacks = fallbacks.filter_map(|entry| Some((text(&entry["provider"]), text(&entry["model"])?)));
    for (provider, model) in primary.into_iter().chain(fallbacks) {
        if let Some(id) = model.strip_prefix(BEDROCK).and_then(|rest| rest.strip_prefix('/')) {
            let message = format!("The model {model} still has OpenClaw's provider in its id.");
            subject.report(
                Error,
                "hermes/model",
                message,
                format!("Set the model to {id} and the provider to bedrock."),
            );
            continue;
        }
        match provider.as_deref() {
            None | Some("auto") if text(&config["model"]["base_url"]).is_none() || provider.is_some() => {
                let message =
                    format!("The model {model} names no provider, so Hermes picks one by the keys that it finds.");
                subject.report(Warning, "hermes/provider", message, "Name the provider: hermes model");
            }
            Some("bedrock" | "aws" | "aws-bedrock" | BEDROCK) => bedrock_model(subject, &model),
            _ => {}
        }
    }
}

fn bedrock_model(subject: &mut Subject, model: &str) {
    let named = [
        subject.config["bedrock"]["region"].as_str(),
        subject.env.get("AWS_REGION"),
        subject.env.get("AWS_DEFAULT_REGION"),
    ];
    let Some(region) = named.into_iter().flatten().find(|region| !region.is_empty()).map(str::to_owned) else {
        let hint = format!("Set bedrock.region, such as to {}.", bedrock::region_for(model));
        return subject.report(
            Warning,
            "hermes/bedrock",
            format!("No region is set for the Bedrock model {model}."),
            hint,
        );
    };
    let served = bedrock::profile_id(model, &region);
    if served != model {
        let message = format!("{model} is not an inference profile that {region} serves.");
        subject.report(Error, "hermes/bedrock", message, format!("Use {served}, or change bedrock.region."));
    }
}

fn memories(subject: &mut Subject) {
    for store in [memory::AGENT, memory::USER] {
        let entries = memory::split(&files::read_text(&subject.path(store.file), 8 * MIB).unwrap_or_default());
        let (length, limit) = (memory::length(&entries), store.limit(&subject.config));
        if length > limit {
            let message = format!(
                "{} has {length} characters and the limit is {limit}, so the agent can add nothing.",
                store.file
            );
            subject.report(
                Error,
                "hermes/memory-limit",
                message,
                "Move the less needed entries to a note in the workspace.",
            );
        }
        let is_dated = |entry: &&String| {
            entry.trim_start_matches(['#', ' ']).get(..10).is_some_and(|start| start.parse::<Date>().is_ok())
        };
        let dated: Vec<String> = entries.iter().filter(is_dated).cloned().collect();
        if memory::length(&dated) * 2 > limit {
            let message = format!("Daily notes take up most of {}, which is in every prompt.", store.file);
            subject.report(
                Warning,
                "hermes/daily-notes",
                message,
                "Remove them; `clawdoctor export hermes` puts notes where Hermes searches.",
            );
        }
    }
}

/// What `hermes claw migrate` sets aside, and Hermes never reads.
fn left_behind(subject: &mut Subject) {
    let runs = files::list(&subject.path("migration/openclaw")).unwrap_or_default();
    let is_exported = Receipt::path(&subject.home).exists();
    for (leftover, what) in [("overflow", "Memory that did not fit is"), ("archive/cron-store", "Cron jobs are")] {
        if let Some(folder) = runs.iter().map(|run| run.join(leftover)).rfind(|folder| folder.is_dir() && !is_exported)
        {
            subject.report(
                Info,
                "hermes/left-behind",
                format!("{what} only archived, in {}.", folder.display()),
                "Carry it over with: clawdoctor export hermes",
            );
        }
    }
}
