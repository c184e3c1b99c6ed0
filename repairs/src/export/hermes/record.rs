//! The record of a move, in three files: why, how, and which local patches an upgrade will undo.

use std::fmt::Write as _;

use openclaw::Install;
use openclaw::hermes::Home;

use super::Request;
use super::patches::Survey;
use super::profile::Profile;
use crate::export::Error;
use crate::export::ledger::{Item, Kind, Status};
use crate::export::source::Source;

const FOLDER: &str = "migration/clawdoctor";
const DECISIONS: &str = include_str!("record/decisions.md");
const RUNBOOK: &str = include_str!("record/runbook.md");
const PATCHES: &str = include_str!("record/patches.md");

/// The order in which chats and jobs change hands, so that they never run in both programs.
pub struct Cutover<'a> {
    pub install: &'a Install,
    pub request: &'a Request,
    pub gateway_runs: bool,
}

impl Cutover<'_> {
    pub fn steps(&self, homes: &[Home]) -> Vec<String> {
        let quoted = |word: &str| shlex::try_quote(word).map_or_else(|_| word.to_owned(), Into::into);
        let folder = |home: &Home| quoted(&home.dir.to_string_lossy());
        let named = self.install.paths.profile.as_ref();
        let profile = named.map(|name| format!(" --profile {}", name.as_str())).unwrap_or_default();
        let agents: String = self.request.agents.iter().map(|id| format!(" --agent {}", quoted(id))).collect();
        let (to, root) = match self.request.to.as_deref().map(|to| super::home(self.install, Some(to))) {
            Some(target) => (format!(" --to {}", folder(&target)), format!("HERMES_HOME={} ", folder(&target.root()))),
            None => Default::default(),
        };

        let stop = format!("openclaw{profile} gateway stop && openclaw{profile} gateway uninstall");
        let mut steps = vec![match self.gateway_runs {
            true => format!("Stop the OpenClaw gateway, and keep it from starting again: {stop}"),
            false => format!("Keep the OpenClaw gateway from starting again, if it has a service: {stop}"),
        }];
        if self.gateway_runs || !self.request.include_secrets {
            let what = if self.gateway_runs {
                "the logins, the latest chats and the cron jobs"
            } else {
                "the keys and logins"
            };
            steps.push(format!("Hand over {what}: clawdoctor{profile} export hermes{agents}{to} --include-secrets"));
        }
        steps.push(format!("Check the result: clawdoctor{profile} export hermes{to} --verify"));
        steps.extend(homes.iter().map(|home| {
            let name = super::name_of(home);
            format!("Start the gateway of profile {name}: {root}hermes -p {name} gateway install && {root}hermes -p {name} gateway start")
        }));
        steps
    }
}

pub fn write(source: &Source, profile: &mut Profile, survey: &Survey, cutover: &Cutover) -> Result<(), Error> {
    let items = profile.ledger.sorted();
    let mut table = String::new();
    for Item { kind, name, status, target, reason, .. } in items {
        // The record reads the same after a second run.
        let status = if *status <= Status::Carried { Status::Carried } else { *status };
        let cells = [
            kind.to_string(),
            name.clone(),
            status.to_string(),
            target.clone().unwrap_or_default(),
            reason.clone().unwrap_or_default(),
        ];
        _ = writeln!(table, "| {} |", cells.map(|cell| plain(&cell)).join(" | "));
    }
    let by_hand = items.iter().filter(|item| item.status == Status::Manual);
    let by_hand: Vec<_> = by_hand
        .map(|item| format!("- {}: {}", plain(&item.name), plain(item.reason.as_deref().unwrap_or_default())))
        .collect();
    let steps = cutover.steps(std::slice::from_ref(&profile.home));
    let steps: Vec<_> = steps.iter().zip(1..).map(|(step, number)| format!("{number}. {step}")).collect();

    let fill = |page: &str| page.replace("@AGENT@", &source.agent.id).replace("@PROFILE@", profile.name());
    let decisions = fill(DECISIONS).replace("@ITEMS@", table.trim_end());
    let runbook = fill(RUNBOOK).replace("@STEPS@", &steps.join("\n")).replace("@BY_HAND@", &or_nothing(&by_hand));
    for (name, page) in
        [("decisions.md", decisions), ("runbook.md", runbook), ("patches.md", registry(profile, survey))]
    {
        let file = format!("{FOLDER}/{name}");
        if profile.write(&file, source.secrets.mask(&page).into_owned())? == Status::Conflict {
            profile.ledger.add(Kind::Files, file, Status::Conflict);
        }
    }
    Ok(())
}

fn registry(profile: &mut Profile, survey: &Survey) -> String {
    let known = &mut profile.receipt.patches;
    known.retain(|patch| !survey.has(patch));
    known.splice(..0, survey.patches.iter().cloned());
    let rows = known.iter().map(|patch| {
        let state = if survey.has(patch) { "in place" } else { "gone from the code" };
        format!(
            "| `{}` | {}:{} | {} | {state} |\n",
            patch.mark,
            plain(&patch.file),
            patch.line,
            patch.issue.as_deref().unwrap_or("none yet")
        )
    });
    let reapply: Vec<_> =
        known.iter().map(|patch| format!("- [ ] `{}` in {}", patch.mark, plain(&patch.file))).collect();
    let searched: Vec<_> = survey.code.iter().map(|folder| plain(&folder.to_string_lossy())).collect();
    let searched =
        if searched.is_empty() { "nothing, as no Hermes install was found".to_owned() } else { searched.join(", ") };
    PATCHES
        .replace("@SEARCHED@", &searched)
        .replace("@ROWS@\n", &rows.collect::<String>())
        .replace("@REAPPLY@", &or_nothing(&reapply))
}

fn or_nothing(lines: &[String]) -> String {
    if lines.is_empty() { "Nothing.".into() } else { lines.join("\n") }
}

/// The user's text as one cell of a Markdown table, with no markup of its own.
fn plain(text: &str) -> String {
    let mut cell = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '|' | '<' | '[' | '`' | '\\' => cell.extend(['\\', c]),
            c if c.is_control() => cell.push(' '),
            c => cell.push(c),
        }
    }
    cell
}
