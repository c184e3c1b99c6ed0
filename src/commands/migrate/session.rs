//! One import from start to end: plan, consent, preview, selection, confirmation, apply, report, checks.

use anyhow::{Context, ensure};
use checks::Severity;
use openclaw::Install;
use openclaw::wording::count;
use repairs::engine::{self, Run, RunId};
use repairs::import::{self, Choices, Depth, Import, Item, Kind, Provider, Report, Request, Selection, Status};
use repairs::{Plan, Repair};
use serde::Serialize;

use super::checklist::{self, Answer, Row};
use super::{Flags, show};
use crate::Exit;
use crate::apply::apply;
use crate::doctor::{self, Policy};
use crate::output::{Console, json, report};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Intent {
    Plan,
    Import,
    Onboard,
}

/// Where the word to go ahead comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Mode {
    DryRun,
    CannotAsk,
    Asking,
    Agreed,
}

pub struct Session<'a> {
    pub install: Install,
    pub provider: &'a dyn Provider,
    pub flags: &'a Flags,
    pub console: &'a Console,
}

#[derive(Serialize)]
struct Applied<'a, Checks> {
    #[serde(flatten)]
    report: &'a Report,
    run: Option<RunId>,
    doctor: Checks,
}

impl Session<'_> {
    pub fn run(mut self, intent: Intent) -> anyhow::Result<Exit> {
        let Self { flags, console, .. } = self;
        ensure!(self.is_codex() || !flags.verify_plugin_apps, "--verify-plugin-apps is only for Codex");
        ensure!(flags.force || !flags.no_backup, "--no-backup needs --force");
        let mode = match intent {
            _ if flags.dry_run => Mode::DryRun,
            Intent::Plan => Mode::DryRun,
            _ if flags.yes => Mode::Agreed,
            _ if console.can_ask() => Mode::Asking,
            _ => Mode::CannotAsk,
        };
        if matches!(mode, Mode::Agreed | Mode::Asking) {
            engine::recover(&mut self.install)?;
        }

        let (from, agent) = (flags.from.clone(), flags.agent.clone());
        let request = Request { from, agent, verify_plugin_apps: flags.verify_plugin_apps, depth: Depth::Full };
        let mut import = Import::plan(&self.install, self.provider, &request)?;
        console.hide(import.known_secrets());
        if intent == Intent::Onboard {
            import.set_up_gateway();
        }
        let (skills, plugins, items) = (flags.skill.clone(), flags.plugin.clone(), flags.item.clone());
        import.select(&Selection { skills, plugins, items })?;
        let consents = || {
            mode == Mode::Asking && import.has_secrets_to_offer() && console.confirm("Copy keys and logins too?", true)
        };
        let include_secrets = !flags.no_auth_credentials && (flags.include_secrets || consents());
        let choices = Choices { include_secrets, overwrite: flags.overwrite };
        import.review(choices);
        show::plan(&mut import, &self.install, console);

        match self.objection(&mut import, mode, choices)? {
            None => self.apply(import),
            Some((message, exit)) => {
                console.paragraph("", message);
                if console.is_json() {
                    console.json(&import.report());
                }
                Ok(exit)
            }
        }
    }

    fn is_codex(&self) -> bool {
        self.provider.about().id == "codex"
    }

    /// Asks what is left to ask, and says why the plan is not to be applied, if it is not.
    fn objection(&self, import: &mut Import, mode: Mode, choices: Choices) -> anyhow::Result<Option<(&str, Exit)>> {
        const DECLINED: Option<(&str, Exit)> = Some(("Nothing was changed.", Exit::Fine));
        match mode {
            Mode::DryRun => return Ok(Some(("This was a dry run: nothing was changed.", Exit::Fine))),
            Mode::CannotAsk => return Ok(Some(("Nothing was changed. Add --yes to import.", Exit::Fine))),
            Mode::Asking if self.is_codex() && self.flags.item.is_empty() => {
                let shown: Vec<_> = import.items().iter().map(|item| item.selected).collect();
                if !self.choose(import)? {
                    return Ok(DECLINED);
                }
                import.review(choices);
                if import.items().iter().zip(shown).any(|(item, was_shown)| item.selected && !was_shown) {
                    show::plan(import, &self.install, self.console);
                }
            }
            Mode::Asking | Mode::Agreed => {}
        }
        let summary = import.summary();
        let confirms = || self.console.confirm(&format!("Import {}?", count(summary.planned, "item")), false);
        Ok(if summary.conflicts > 0 {
            let message = "Nothing was changed, because of the conflicts. Add --overwrite, or choose around them.";
            Some((message, Exit::ProblemRemains))
        } else if summary.planned == 0 {
            Some(("There is nothing to import.", Exit::unless_problem(summary.errors > 0)))
        } else if mode == Mode::Asking && !confirms() {
            DECLINED
        } else {
            None
        })
    }

    /// Codex's selectors. False if the user stops here.
    fn choose(&self, import: &mut Import) -> anyhow::Result<bool> {
        type Filter = fn(&Item) -> bool;
        let is_other = |item: &Item| !matches!(item.kind, Kind::Skill | Kind::Plugin) && !item.selected;
        let lists: [(&str, bool, Filter); 3] = [
            ("Select the skills to copy", self.flags.skill.is_empty(), |item| item.kind == Kind::Skill),
            ("Select the Codex plugins to activate", self.flags.plugin.is_empty(), |item| item.kind == Kind::Plugin),
            ("Select anything else to import", true, is_other),
        ];
        for (title, is_open, belongs) in lists {
            let is_choice = |item: &Item| match item.status {
                Status::Planned | Status::Conflict(_) | Status::Unselected => true,
                Status::Present => item.kind == Kind::Plugin,
                _ => false,
            };
            let mut items: Vec<_> =
                import.items_mut().iter_mut().filter(|item| is_open && belongs(item) && is_choice(item)).collect();
            let Some(is_plugins) = items.first().map(|item| item.kind == Kind::Plugin) else { continue };
            let ticks = match checklist::ask(title, items.iter().map(|item| self.row(item)).collect())? {
                Answer::Ticks(ticks) => ticks,
                Answer::Skip if !is_plugins => vec![false; items.len()],
                Answer::Skip | Answer::Cancel => return Ok(false),
            };
            items.iter_mut().zip(ticks).for_each(|(item, ticked)| item.selected = ticked);
        }
        Ok(true)
    }

    fn row(&self, item: &Item) -> Row {
        let hint = match &item.status {
            Status::Conflict(reason) => format!(" (conflict: {reason})"),
            Status::Present => " (conflict: plugin exists)".to_owned(),
            _ => String::new(),
        };
        let label = self.console.clean(&format!("{}{hint}", item.name.as_ref().unwrap_or(&item.id)));
        Row { label, ticked: item.status == Status::Planned }
    }

    fn apply(&self, mut import: Import) -> anyhow::Result<Exit> {
        let Self { install, console, .. } = self;
        self.provider.prepare(&mut import)?;
        let mut run = Run::begin(&install.paths, &format!("migrate {}", import.about().id), &Plan::new(install))?;
        let written = self.write(&mut run, &mut import);
        let run = run.finish();
        let report = written?;

        let checks = doctor::treat(
            install.reopen(),
            &doctor::Selection::new(&[], &["import".to_owned()], Severity::Warning)?,
            Policy::LOOK,
            console,
        )?;
        if console.is_json() {
            let doctor = json::Envelope::new(&checks, !checks.has_remaining(Severity::Error), console);
            console.json(&Applied { report: &report, run, doctor });
        } else {
            report::print(&checks, false, console);
            show::result(&import, &report, console);
            run.inspect(|run| report::print_undo(run, console));
        }
        Ok(Exit::unless_problem(report.summary.errors > 0))
    }

    fn write(&self, run: &mut Run, import: &mut Import) -> anyhow::Result<Report> {
        let Self { install, console, .. } = self;
        let (backup_path, backup) =
            self.flags.backup_output.as_ref().map(|output| import::backup(install, output)).unzip();
        backup
            .map_or(Ok(()), |backup| self.apply_one(run, backup))
            .context("the backup failed, so nothing was imported")?;

        let files = import.file_work();
        import.record(&files, &apply(run, &files.plan(install), console));
        let config = import.config_work();
        import.record(&config, &apply(run, &config.plan(install), console));
        import.conclude();

        let mut report = import.report();
        report.backup_path = backup_path.map(|path| path.display().to_string());
        if let Err(error) = self.apply_one(run, import.keep(&mut report)) {
            report.report_dir = None;
            report.warnings.push(format!("The report could not be written: {error}"));
        }
        Ok(report)
    }

    fn apply_one(&self, run: &mut Run, repair: Repair) -> anyhow::Result<()> {
        let mut plan = Plan::new(&self.install);
        plan.add(repair.shared());
        Ok(apply(run, &plan, self.console).into_iter().try_for_each(|outcome| outcome.result)?)
    }
}
