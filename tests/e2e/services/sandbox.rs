//! Sandbox images.

use serde_json::json;

use super::machine::{Machine, PACKAGE};

/// After docker(1). Its images are the files in `images/`.
const DOCKER: &str = r#"
cd "$HOME/images"; for last; do :; done
case "$1 $2" in
  "image inspect") [ -e "$last" ] || { echo "Error response from daemon: No such image: $last" >&2; exit 1; } ;;
  "image rm") rm "$last" ;;
  "build --tag") cat >"$3" ;;
esac"#;

fn sandboxed(images: &[&str]) -> Machine {
    let machine = Machine::bare("2026.6.35");
    machine.configure(json!({ "agents": { "defaults": { "sandbox": { "mode": "non-main" } } } }));
    machine.stand_in("docker", DOCKER);
    machine.mkdir("images");
    images.iter().for_each(|image| _ = machine.write(format!("images/{image}"), ""));
    machine
}

#[test]
fn a_missing_image_is_built_and_undo_removes_it() {
    let machine = sandboxed(&[]);
    machine.finds("sandbox", &["warning: the sandbox image openclaw-sandbox:bookworm-slim is missing"]);
    machine.run("--repair --only sandbox").exits(0);
    assert!(machine.read("images/openclaw-sandbox:bookworm-slim").starts_with("FROM debian:bookworm-slim"));
    machine.run("undo").exits(0);
    assert_eq!(machine.diagnose("sandbox").len(), 1);
}

#[test]
fn a_checkout_builds_with_its_own_script() {
    let machine = sandboxed(&[]);
    machine.link("bin/bash", "/bin/sh");
    machine
        .write(format!("{PACKAGE}/scripts/sandbox-setup.sh"), "pwd >\"$HOME/images/openclaw-sandbox:bookworm-slim\"");
    machine.run("--repair --only sandbox").exits(0);
    assert!(machine.read("images/openclaw-sandbox:bookworm-slim").trim().ends_with(PACKAGE));
}

#[test]
fn an_image_under_the_legacy_name_is_used() {
    let machine = sandboxed(&["clawdbot-sandbox:bookworm-slim"]);
    machine.run("--repair --only sandbox").exits(0);
    assert_eq!(machine.config()["agents"]["defaults"]["sandbox"]["docker"]["image"], "clawdbot-sandbox:bookworm-slim");
}

#[test]
fn each_agents_own_settings_count() {
    let machine = sandboxed(&["mine"]);
    let list = json!([
        { "id": "main" },
        { "id": "a", "sandbox": { "mode": "all", "docker": { "image": "mine" }, "browser": { "enabled": true } } },
        { "id": "b", "sandbox": { "mode": "all", "docker": { "image": "theirs" } } },
        { "id": "c", "sandbox": { "mode": "all", "backend": "ssh" } },
    ]);
    machine.configure(json!({ "agents": { "list": list } }));
    machine.finds(
        "sandbox",
        &["warning: the sandbox image openclaw-sandbox-browser:", "warning: the sandbox image theirs"],
    );
}

#[test]
fn docker_missing_and_docker_down_are_told_apart() {
    let machine = sandboxed(&[]);
    machine.stand_in("docker", "echo 'Cannot connect to the Docker daemon. Is the docker daemon running?' >&2; exit 1");
    machine.finds("sandbox", &["warning: agents are sandboxed, but docker does not answer: Cannot connect"]);
    std::fs::remove_file(machine.path("bin/docker")).unwrap();
    machine.finds("sandbox", &["info: agents are sandboxed, but docker is not on PATH"]);
}
