//! Demands that reach across the sections of a config.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::net::Ipv4Addr;
use std::path::{Component, Path};

use serde_json::Value;

use super::text::{has_scheme, is_absolute};
use super::{Fault, Problem, in_agents};
use crate::Install;
use crate::config::KeyPath;
use crate::release::{Pack, Rule};

fn breach(path: impl Into<KeyPath>, complaint: &'static str) -> Problem {
    Problem { path: path.into(), fault: Fault::Breach(complaint) }
}

pub fn tailscale(config: &Value, pack: Pack) -> Vec<Problem> {
    let gateway = &config["gateway"];
    let mut problems = Vec::new();
    if !matches!(gateway["tailscale"]["mode"].as_str(), Some("serve" | "funnel")) {
        return problems;
    }
    let custom_host = gateway["customBindHost"].as_str().and_then(|host| host.parse::<Ipv4Addr>().ok());
    let is_loopback = match gateway["bind"].as_str() {
        None | Some("loopback") => true,
        Some(bind) => bind == "custom" && custom_host.is_some_and(|host| host.is_loopback()),
    };
    if !is_loopback && pack.enforces(Rule::TailscaleBindsLoopback) {
        problems.push(breach(
            "gateway.bind",
            "must be \"loopback\" while Tailscale serves the gateway; or set gateway.tailscale.mode to \"off\"",
        ));
    }
    if gateway["auth"]["mode"] == "none" && pack.enforces(Rule::TailscaleNeedsAuth) {
        problems.push(breach(
            "gateway.auth.mode",
            "may not be \"none\" while Tailscale serves the gateway; use \"token\" or \"password\"",
        ));
    }
    problems
}

/// An allowed model is named with its provider, or by an alias from the defaults or from the same agent.
pub fn model_policies(config: &Value, pack: Pack) -> Vec<Problem> {
    let plain = |text: &str| text.trim().to_lowercase();
    let aliases = |agent: &Value| -> HashSet<_> {
        KeyPath::find_texts(agent, "models.*.alias").into_iter().map(|(_, alias)| plain(alias)).collect()
    };
    let shared = LazyCell::new(|| aliases(&config["agents"]["defaults"]));
    let mut problems = Vec::new();
    for (agent, settings) in in_agents(config, "") {
        let own = LazyCell::new(|| aliases(settings));
        for (path, model) in KeyPath::find_texts(settings, "modelPolicy.allow.*") {
            let model = plain(model);
            let is_known = is_model_selector(&model) || shared.contains(&model) || own.contains(&model);
            if !is_known && pack.enforces(Rule::ModelPolicyIsExact) {
                problems.push(breach(agent.join(path), "must be an alias, \"provider/model\" or \"provider/*\""));
            }
        }
    }
    problems
}

fn is_model_selector(text: &str) -> bool {
    let mut parts: Vec<_> = text.split('/').map(str::trim).collect();
    let has_provider = parts.len() > 1;
    parts.pop_if(|last| *last == "*");
    let is_name = |part: &&str| !part.is_empty() && !part.contains(|c: char| c == '*' || c.is_whitespace());
    matches!(text, "openrouter:auto" | "openrouter:free") || (has_provider && parts.iter().all(is_name))
}

pub fn agent_files(install: &Install, pack: Pack) -> Vec<Problem> {
    let (mut problems, mut folders, mut ids) = (Vec::new(), HashSet::new(), HashSet::new());
    for agent in install.agents() {
        let Some(entry) = &agent.entry else { continue };
        if ids.insert(&agent.id) && !folders.insert(&agent.agent_dir) && pack.enforces(Rule::AgentDirsDiffer) {
            problems.push(breach(
                entry.key("agentDir"),
                "is another agent's folder too; give each its own, or leave agentDir out",
            ));
        }
        let path = entry.join("identity.avatar");
        let avatar = install.setting(&path).and_then(Value::as_str);
        if avatar.is_some_and(|avatar| !is_reachable(avatar.trim(), &agent.workspace))
            && pack.enforces(Rule::AvatarInWorkspace)
        {
            problems.push(breach(path, "must be a file in the agent's workspace, an http(s) URL or a data: URI"));
        }
    }
    problems
}

fn is_reachable(avatar: &str, workspace: &Path) -> bool {
    if has_scheme(avatar) && !is_absolute(avatar) {
        return ["data:", "http://", "https://"].iter().any(|scheme| avatar.to_lowercase().starts_with(scheme));
    }
    let mut file = workspace.to_owned();
    for part in Path::new(avatar).components() {
        if part == Component::ParentDir { _ = file.pop() } else { file.push(part) }
    }
    !avatar.starts_with('~') && file.starts_with(workspace)
}
