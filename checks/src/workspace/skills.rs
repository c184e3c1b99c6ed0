use std::collections::HashSet;

use openclaw::skills::{Catalog, Skill, Source, Status};
use openclaw::{Install, parallel};

use crate::{Check, Finding, Outcome, Skip};

pub const CHECK: Check = Check {
    id: "workspace/skills",
    what: "How many of the default agent's skills are eligible, miss a requirement, or are blocked or disabled; and what \
           each skill that you added misses. `--deep` does so for the bundled skills too.",
    why: "A skill whose program, variable or setting is missing is silently not offered to the model.",
    repair: "None. The gateway may have another PATH than this shell, so no skill is ever disabled.",
    run,
};

fn run(install: &Install) -> Outcome {
    install.config()?;
    let (catalog, agent) = (Catalog::read(install), install.default_agent());
    let judge = |skills: Vec<Skill>| skills.into_iter().map(|skill| (skill.status(install), skill)).collect::<Vec<_>>();
    let skills = judge(catalog.of_agent(agent));
    let others: Vec<_> = install.agents().iter().filter(|other| other.id != agent.id).collect();
    let of_others: Vec<_> = parallel::map(&others, |other| judge(catalog.own(other))).into_iter().flatten().collect();
    if skills.is_empty() && of_others.is_empty() {
        return Err(Skip::NotApplicable("there are no skills"));
    }

    let count = |wanted: fn(&Status) -> bool| skills.iter().filter(|(status, _)| wanted(status)).count();
    let summary = Finding::info(format!(
        "skills of agent {}: {} eligible, {} missing requirements, {} blocked, {} disabled",
        agent.id,
        count(|status| *status == Status::Eligible),
        count(|status| matches!(status, Status::Missing(_))),
        count(|status| *status == Status::Blocked),
        count(|status| *status == Status::Disabled),
    ));
    let mut seen = HashSet::new();
    let is_of_interest =
        |skill: &Skill| install.options.deep || !matches!(skill.source, Source::Bundled | Source::Plugin);
    let listed = skills.iter().chain(&of_others).filter(|(_, skill)| is_of_interest(skill) && seen.insert(&skill.dir));
    Ok([summary].into_iter().chain(listed.filter_map(|(status, skill)| unmet(skill, status))).collect())
}

fn unmet(skill: &Skill, status: &Status) -> Option<Finding> {
    let Status::Missing(requirements) = status else { return None };
    let needs: Vec<_> = requirements.iter().map(ToString::to_string).collect();
    let finding = Finding::info(format!("the skill {} needs {}", skill.name, needs.join(" and ")));
    Some(
        finding
            .in_file(skill.dir.join("SKILL.md"))
            .hint("this is as seen from this shell; the gateway's service may have more"),
    )
}
