use openclaw::wording::some_of;
use openclaw::{Install, process};
use repairs::import::{self, Choices, Depth, Error, Import, Kind, Provider, Request, Status};
use repairs::{Class, Repair};

use crate::{Check, Finding, Outcome};

pub const CHECK: Check = Check {
    id: "import/available",
    what: "Looks for Claude, Codex and Hermes data that has not been imported.",
    why: "Instructions, memories, skills and tool servers that you built up elsewhere can serve this agent too.",
    repair: "Imports them, at a prompt or when --import-from names the source. It copies no credentials, and replaces \
             what exists only with --force. `clawdoctor migrate` can choose items, and adds credentials and Codex plugins.",
    run,
};

fn run(install: &Install) -> Outcome {
    install.config()?;
    let Some(id) = &install.options.import_from else {
        return Ok(import::bundled().iter().filter_map(|provider| mention(install, provider.as_ref())).collect());
    };
    let Some(provider) = import::bundled().into_iter().find(|provider| provider.about().id.eq_ignore_ascii_case(id))
    else {
        let hint = "Choose claude, codex or hermes. A check runs no plugin; `clawdoctor migrate list` shows theirs.";
        return Ok(vec![Finding::error(format!("--import-from cannot import from {id:?}")).hint(hint)]);
    };
    Ok(named(install, provider.as_ref())
        .unwrap_or_else(|error| vec![Finding::error(error.to_string().replace("--from", "--import-source"))]))
}

/// A source that nobody asked about. What is wrong with it is not this install's problem.
fn mention(install: &Install, provider: &dyn Provider) -> Option<Finding> {
    let source = provider.detect(install, None).ok()?;
    // OpenClaw reads the personal skills in `~/.agents` by itself, so they alone are no reason to speak up.
    if import::was_imported(install, &provider.about().id, &source)
        || provider.about().id == "codex" && !source.exists()
    {
        return None;
    }
    let depth = if install.options.attended { Depth::Files } else { Depth::Glance };
    let request = Request { depth, ..Request::default() };
    let mut import = Import::plan(install, provider, &request).ok()?;
    import.review(Choices::default());
    let is_useful = import.planned().any(|item| item.kind != Kind::Archive);
    is_useful.then(|| offer(install, &mut import, depth))
}

fn named(install: &Install, provider: &dyn Provider) -> Result<Vec<Finding>, Error> {
    let request = Request { from: install.options.import_source.clone(), depth: Depth::Files, ..Request::default() };
    let mut import = Import::plan(install, provider, &request)?;
    import.review(Choices { overwrite: install.options.force, include_secrets: false });
    let has_news = import.planned().next().is_some();
    let mut findings = Vec::from_iter(has_news.then(|| offer(install, &mut import, request.depth)));
    findings.extend(import.items().iter().filter_map(|item| match &item.status {
        Status::Error(error) => Some(Finding::error(format!("{} cannot be imported: {error}", item.id))),
        Status::Conflict(_) => {
            let message = format!("{} is not imported, because {} exists", item.id, item.target()?);
            Some(Finding::warning(message).hint("Add --repair --force to replace it."))
        }
        _ => None,
    }));
    Ok(findings)
}

fn offer(install: &Install, import: &mut Import, depth: Depth) -> Finding {
    const NAMED: usize = 8;
    let (about, source) = (import.about().clone(), import.source().to_owned());
    let ids: Vec<_> = import.planned().map(|item| item.id.as_str()).collect();
    let (named, others) = ids.split_at(ids.len().min(NAMED));
    let named = some_of(&named.join(", "), others.len());
    let lead = if depth == Depth::Glance { ", such as" } else { ":" };
    let message = format!("{} has items to import{lead} {named}", about.label);
    let from = install.options.import_source.as_ref();
    let from = from.map(|from| format!(" --from {}", process::quote(from))).unwrap_or_default();
    let hint = format!("See the plan with `clawdoctor migrate {}{from} --dry-run`.", about.id);

    let (files, config) = (import.file_work(), import.config_work());
    import.conclude();
    // A glance is never applied, so it is spared the cost of a report.
    let report = if depth == Depth::Glance { Vec::new() } else { import.keep(&mut import.report()).actions };
    let actions = files.actions().chain(config.actions()).cloned().chain(report);
    let repair = Repair::new(Class::Import, format!("Import from {}", about.label), actions);
    Finding::info(message).in_file(source).hint(hint).repair(repair.requested(install.options.import_from.is_some()))
}
