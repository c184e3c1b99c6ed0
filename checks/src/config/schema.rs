use std::collections::HashSet;
use std::sync::Arc;

use openclaw::Install;
use openclaw::config::{Document, KeyPath, PathSet};
use openclaw::release::{self, Source, Version};
use openclaw::schema::{Elsewhen, Fault, Problem, Schema};
use repairs::migrations::{self, Kind};
use repairs::schema::{Footing, MOST_SEPARATE_REPAIRS, Planner, Remedy, own, restore};

use crate::{Check, Finding, Outcome, Severity};

pub const CHECK: Check = Check {
    id: "config/schema",
    what: "Your release, and each installed plugin, accepts every key and value, and the settings go together.",
    why: "The gateway refuses to start on a single unknown key or wrong value. OpenClaw's own doctor deletes what it does not know.",
    repair: "Corrects what has one reading: a misspelt key, a key at the wrong level, a number in quotes. Parks what the \
             release has no place for, and offers it back once it has. A choice, an allowlist or an auth setting is left to you.",
    run,
};

fn run(install: &Install) -> Outcome {
    let config = install.config()?;
    let schema = Schema::of_install(install);
    let mut findings = if problems(install).is_empty() { Vec::new() } else { after_migrations(install, rejections)? };
    for restoration in restore::restorations(install, &schema) {
        let repair = restoration.repair.shared();
        let finding = |path: KeyPath| {
            Finding::warning(format!("{path} was parked, and is accepted now")).at(config, path).repair(repair.clone())
        };
        findings.extend(restoration.paths.into_iter().map(finding));
    }
    findings.extend((!schema.is_exact).then(|| without_a_pack(install, &schema)));
    Ok(findings)
}

/// Names for what is not there are left to `config/references`.
fn problems(install: &Install) -> Vec<Problem> {
    let mut problems = Schema::of_install(install).problems(install);
    problems.retain(|problem| problem.fault != Fault::Dangling);
    problems
}

fn rejections(install: &Install, config: &Document) -> Vec<Finding> {
    let (schema, release) = (Schema::of_install(install), install.release());
    let judge = if schema.is_exact { release } else { schema.pack.version };
    let mut planner = Planner::new(install, &schema);
    let mut problems = problems(install);
    Planner::sort(&mut problems);
    let finding = |problem: Problem| {
        let elsewhen = planner.elsewhen(&problem);
        let remedy = planner.remedy(&problem, elsewhen);
        let is_certain = match planner.footing {
            Footing::Firm | Footing::Downgrade(_) | Footing::PluginsUnseen => true,
            Footing::Guess => elsewhen.is_never(),
            Footing::Neighbour if release < release::latest() => elsewhen.first_after.is_none(),
            Footing::Neighbour => matches!(remedy, Some(Remedy::Repair(_))),
        };
        let severity = if is_certain { Severity::Error } else { Severity::Warning };
        let finding = Finding::new(severity, message(&problem, elsewhen, judge)).at(config, problem.path);
        match remedy {
            Some(Remedy::Repair(repair)) => finding.repair(repair),
            Some(Remedy::Advice(advice)) => finding.hint(advice),
            None => finding.hint("change the settings so that this holds"),
        }
    };
    bundled(problems.into_iter().map(finding).collect())
}

/// Joins the repairs into one if there are too many.
fn bundled(mut findings: Vec<Finding>) -> Vec<Finding> {
    let repairs: Vec<_> = findings.iter().filter_map(|finding| finding.repair.as_deref()).collect();
    if repairs.len() > MOST_SEPARATE_REPAIRS {
        let all = repairs::schema::joined(&repairs).shared();
        findings.iter_mut().filter_map(|finding| finding.repair.as_mut()).for_each(|repair| *repair = all.clone());
    }
    findings
}

fn message(Problem { path, fault }: &Problem, elsewhen: Elsewhen, release: Version) -> String {
    let subject = if path.parent().is_some() { path.to_string() } else { "The config".to_owned() };
    match (fault, elsewhen.last_before, elsewhen.first_after) {
        (Fault::UnknownKey, Some(last), _) => {
            format!("{subject} is no longer a setting; {last} was the last release with it")
        }
        (Fault::UnknownKey, _, Some(first)) => format!("{subject} is not a setting until OpenClaw {first}"),
        (Fault::UnknownKey | Fault::Dangling, ..) => format!("{subject} is not a setting of OpenClaw {release}"),
        (Fault::BadName { expected }, ..) => format!("The name of {subject} must be {expected}"),
        (Fault::Missing { expected }, ..) => format!("{subject} is missing; it must be {expected}"),
        (Fault::Wrong { expected, .. }, ..) => format!("{subject} must be {expected}"),
        (Fault::Breach(complaint), ..) => format!("{subject} {complaint}"),
    }
}

fn without_a_pack(install: &Install, schema: &Schema) -> Finding {
    let (release, nearest) = (install.release(), schema.pack.version);
    let finding =
        Finding::info(format!("clawdoctor does not know OpenClaw {release}, and judges its config as {nearest} would"));
    match own::keep(install).filter(|_| install.target().source == Source::Installed) {
        Some(repair) if install.options.deep => finding.repair(repair),
        Some(_) => finding.hint("run with --deep --repair once, to ask the installed release for its own schema"),
        None => finding,
    }
}

/// Runs `judge` on the migrated config, so that an old key is never taken for a wrong one and parked.
pub(super) fn after_migrations(install: &Install, judge: impl Fn(&Install, &Document) -> Vec<Finding>) -> Outcome {
    let written = install.config()?;
    let (mut config, mut held) = (written.clone(), PathSet::default());
    for kind in [Kind::Key, Kind::Value] {
        let migrated = migrations::plan(install, &config, kind);
        held.extend(migrated.steps.into_iter().filter(|step| step.decision.is_some()).map(|step| step.path));
        config = migrated.draft.document().clone();
    }
    let migrated = (config.value() != written.value()).then(|| install.with_config(Ok(config.clone())));
    let mut findings = judge(migrated.as_ref().unwrap_or(install), &config);

    findings.retain(|finding| !finding.path.as_ref().is_some_and(|path| held.overlaps(path)));
    // A repair of something that a migration moves cannot be made without that migration.
    let is_moved = |finding: &&Finding| {
        finding.path.as_ref().is_some_and(|path| {
            written.get(path) != config.get(path) || path.parent().is_some_and(|parent| written.get(parent).is_none())
        })
    };
    let premature: HashSet<_> =
        findings.iter().filter(is_moved).filter_map(|finding| finding.repair.as_ref().map(Arc::as_ptr)).collect();
    for finding in &mut findings {
        if let Some(repair) = finding.repair.take_if(|repair| premature.contains(&Arc::as_ptr(repair))) {
            finding.hint.get_or_insert_with(|| {
                format!("once the old keys are migrated, --repair goes on with: {}", repair.summary)
            });
        }
    }
    Ok(findings)
}
