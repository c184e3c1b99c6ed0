//! `clawdoctor export starchild`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use openclaw::secrets::Secrets;
use openclaw::{Install, files};
use owo_colors::OwoColorize;
use repairs::export::starchild::{self, PUBLIC_RELAY, Relay, Request, Ticket};
use serde_json::{Value, json};

use super::bar::Bar;
use super::report::Report;
use crate::Exit;
use crate::output::Console;

const TERMS: &str = "Starchild needs both. They expire in 1 hour and are single-use: the first download deletes the bundle. \
                     The token is all that protects it, and cannot be shown again.";

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The agent to pack [default: the default agent]
    #[arg(long, value_name = "ID")]
    agent: Option<String>,
    /// Where the bundle goes [default: migration-bundle.tar.gz]
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// A further file or folder to pack, from here or from the workspace; may be repeated
    #[arg(long, value_name = "PATH")]
    file: Vec<PathBuf>,
    /// Send the bundle to the relay, and print the code and token to import it with
    #[arg(long)]
    upload: bool,
    /// The relay to send it to
    #[arg(long, value_name = "URL", default_value = PUBLIC_RELAY)]
    relay: String,
    /// Pack nothing, and check that the bundle at --output may be uploaded. With --upload, send it as it is
    #[arg(long, conflicts_with = "file")]
    check_relay: bool,
    /// How long to wait for the relay to answer
    #[arg(long, value_name = "SECONDS", default_value_t = 30, value_parser = clap::value_parser!(u16).range(1..))]
    timeout: u16,
    /// Upload without asking
    #[arg(long, short)]
    yes: bool,
    /// Show what would be packed, and write and send nothing
    #[arg(long)]
    dry_run: bool,
}

impl Args {
    pub fn may_write(&self) -> bool {
        !self.dry_run && !self.check_relay
    }
}

pub fn run(args: Args, install: &Install, secrets: &Secrets, console: &Console) -> anyhow::Result<Exit> {
    let output = starchild::output_path(install, args.output.as_deref());
    let relay = (args.upload).then(|| Relay::at(&args.relay)).transpose()?.filter(|_| !args.dry_run);
    let hand_over = HandOver { args: &args, bundle: &output, secrets, console };
    if args.check_relay {
        return Ok(hand_over.existing(relay.as_ref()));
    }
    let request = Request { agent: args.agent.clone(), output: output.clone(), files: args.file.clone() };
    let bar = Bar::new();
    let export = starchild::plan(install, &request, secrets, &bar.progress());
    bar.clear();
    let mut report = Report::new(install, export?, &output);
    report.preview(console);
    if args.dry_run {
        report.preview_changes(false, console);
    } else {
        report.apply(install, "export starchild", &bar)?;
    }
    let ticket = match relay {
        Some(_) if report.has_problem() => Err("it is incomplete".to_owned()),
        Some(relay) => hand_over.guard().and_then(|()| hand_over.upload(&relay)),
        None => Ok(None),
    };
    report.errors.extend(ticket.as_ref().err().map(|error| hand_over.failure(error)));
    let ticket = ticket.ok().flatten();
    report.finish(json!({ "upload": ticket.as_ref().map(as_json) }), console);
    ticket.iter().for_each(|ticket| print(ticket, console));
    Ok(Exit::unless_problem(report.has_problem()))
}

struct HandOver<'a> {
    args: &'a Args,
    bundle: &'a Path,
    secrets: &'a Secrets,
    console: &'a Console,
}

impl HandOver<'_> {
    fn guard(&self) -> Result<(), String> {
        starchild::check_machine()
            .and_then(|()| starchild::check_bundle(self.bundle, self.secrets))
            .map_err(|refusal| refusal.to_string())
    }

    /// `None` if the user thinks better of it.
    fn upload(&self, relay: &Relay) -> Result<Option<Ticket>, String> {
        if !self.args.yes
            && self.console.can_ask()
            && !self.console.confirm(&format!("Send it to {}?", relay.endpoint()), true)
        {
            return Ok(None);
        }
        let bundle = files::open(self.bundle).map_err(|error| error.to_string())?;
        let patience = Duration::from_secs(self.args.timeout.into());
        let ticket = relay.upload(bundle, patience).map_err(|error| error.to_string())?;
        self.console.reveal(&ticket.download_token);
        Ok(Some(ticket))
    }

    fn failure(&self, error: &str) -> String {
        let kept = if self.bundle.is_file() {
            format!(" The bundle is kept at {}", self.bundle.display())
        } else {
            String::new()
        };
        format!("No upload: {error}.{kept}")
    }

    /// Checks, and perhaps sends, a bundle that is already there. Without one, only the machine can be checked.
    fn existing(&self, relay: Option<&Relay>) -> Exit {
        let (console, has_bundle) = (self.console, files::occupied(self.bundle));
        let checked = if has_bundle || relay.is_some() {
            self.guard()
        } else {
            starchild::check_machine().map_err(|refusal| refusal.to_string())
        };
        let result = checked.and_then(|()| relay.map_or(Ok(None), |relay| self.upload(relay)));
        if console.is_json() {
            let (upload, errors) = (
                result.as_ref().ok().and_then(Option::as_ref),
                result.as_ref().err().map(|error| [self.failure(error)]),
            );
            let target = self.bundle.to_string_lossy();
            console.json(&json!({ "ok": result.is_ok(), "target": target, "bundleChecked": has_bundle, "errors": errors, "upload": upload.map(as_json) }));
        }
        match &result {
            Err(error) => console.paragraph("failed: ".red().bold(), &self.failure(error)),
            Ok(Some(ticket)) => print(ticket, console),
            Ok(None) if has_bundle => {
                console.paragraph("May be uploaded: ".green().bold(), &self.bundle.to_string_lossy())
            }
            Ok(None) => console.paragraph(
                "This machine may upload. ".green().bold(),
                &format!("There is no bundle to check at {}", self.bundle.display()),
            ),
        }
        Exit::unless_problem(result.is_err())
    }
}

fn as_json(Ticket { code, download_token }: &Ticket) -> Value {
    json!({ "code": code, "downloadToken": download_token, "expiresInSeconds": 3600, "singleUse": true })
}

/// Both values are plain ASCII, and are the one secret that must not be masked.
fn print(Ticket { code, download_token }: &Ticket, console: &Console) {
    console.line(format_args!("\nMigration code:   {}\nDownload token:   {}", code.bold(), download_token.bold()));
    console.paragraph("", TERMS);
}
