//! Launch agents. The `plist` crate, which the product does not write with, reads the results.

use super::machine::{Machine, PACKAGE, PLIST, RELEASES, stock};

const ENV_FILE: &str = ".openclaw/service-env/ai.openclaw.gateway.env";

pub fn with_agent(release: &str, edit: impl Fn(String) -> String) -> (Machine, String) {
    let machine = Machine::launchd(release);
    if release != "2026.2.12" {
        machine.define(ENV_FILE, &stock(release, "ai.openclaw.gateway.env"));
        machine.write(".openclaw/service-env/ai.openclaw.gateway-env-wrapper.sh", ". \"$1\"; shift; exec \"$@\"\n");
    }
    let text = machine.define(PLIST, &edit(stock(release, "ai.openclaw.gateway.plist")));
    machine.start();
    (machine, text)
}

pub fn job(machine: &Machine) -> plist::Dictionary {
    plist::Value::from_file(machine.path(PLIST)).unwrap().into_dictionary().unwrap()
}

#[test]
fn the_agents_of_the_real_releases_pass() {
    for release in RELEASES {
        with_agent(release, |text| text).0.finds("service", &[]);
    }
}

#[test]
fn an_old_entry_script_changes_and_the_users_variables_stay() {
    let own = "<!-- mine -->\n    <key>MY_SETTING</key><string>a &amp; b</string>\n    <key>HOME</key>";
    let (machine, before) =
        with_agent("2026.2.12", |text| text.replace(PACKAGE, "old").replace("<key>HOME</key>", own));
    machine.run("--repair --only service/supervisor").exits(0);
    assert_eq!(machine.read(PLIST), before.replace("/old/", &format!("/{PACKAGE}/")));
}

#[test]
fn missing_keys_are_added_and_a_stale_token_is_removed_unseen() {
    let stale = "stale-token-0123456789abcdef";
    let (machine, _) = with_agent("2026.2.12", |text| {
        let text = text.replace("<key>RunAtLoad</key>\n    <true/>", "").replace("<true/>", "<false/>");
        text.replace(&"a".repeat(32), stale).replace("<key>PATH</key>", "<key>OTHER</key>")
    });
    assert_eq!(machine.diagnose("service/supervisor").len(), 4);
    machine.run("--dry-run --only service/supervisor").never_says(stale);
    machine.run("--repair --only service/supervisor").exits(0);
    let job = job(&machine);
    let variables = job["EnvironmentVariables"].as_dictionary().unwrap();
    assert_eq!([&job["RunAtLoad"], &job["KeepAlive"]], [&true.into(); 2]);
    assert!(
        variables.contains_key("PATH")
            && variables.contains_key("OTHER")
            && !variables.contains_key("OPENCLAW_GATEWAY_TOKEN")
    );
}

#[test]
fn port_drift_is_corrected_in_the_plist_and_its_environment_file() {
    let (machine, before) = with_agent("2026.9.6", |text| text);
    let (old, new, variables) = (machine.port.to_string(), super::mock::free_port(), machine.read(ENV_FILE));
    machine.configure(serde_json::json!({ "gateway": { "port": new } }));
    machine.run("--repair --only service/supervisor").exits(0);
    assert_eq!(
        [machine.read(PLIST), machine.read(ENV_FILE)],
        [before, variables].map(|text| text.replace(&old, &new.to_string()))
    );
}

#[test]
fn a_binary_plist_is_read_repaired_and_restored() {
    let (machine, _) = with_agent("2026.2.12", |text| text.replace("<true/>", "<false/>"));
    let mut expected = job(&machine);
    plist::Value::from(expected.clone()).to_file_binary(machine.path(PLIST)).unwrap();
    let before = std::fs::read(machine.path(PLIST)).unwrap();
    machine.run("--repair --only service/supervisor").exits(0).never_says(super::mock::TOKEN);
    expected.extend([("RunAtLoad".to_owned(), true.into()), ("KeepAlive".to_owned(), true.into())]);
    assert_eq!(job(&machine), expected);
    machine.run("undo").exits(0);
    assert_eq!(std::fs::read(machine.path(PLIST)).unwrap(), before);
}

#[test]
fn a_broken_plist_is_only_replaced_by_force() {
    for broken in ["<plist><dict><key>Label</key>".to_owned(), "<a>".repeat(100_000)] {
        let (machine, before) = with_agent("2026.6.35", |_| broken.clone());
        machine.run("--repair --only service/supervisor").exits(1).says("not a valid property list");
        assert_eq!(machine.read(PLIST), before);
        machine.run("--repair --force --only service/supervisor").exits(0);
        assert_eq!(job(&machine)["Label"], "ai.openclaw.gateway".into());
    }
}

#[test]
fn a_fresh_agent_keeps_odd_paths_as_text() {
    let (machine, odd) = (Machine::launchd("2026.9.6"), "a <b> & \"c\" 'd' 100% $e é");
    machine.package(odd, "2026.9.6");
    std::fs::remove_file(machine.path("bin/openclaw")).unwrap();
    machine.link("bin/openclaw", machine.path(odd).join("openclaw.mjs"));
    let _gateway = machine.gateway();
    machine.run("gateway install").exits(0);
    assert_eq!(
        job(&machine)["ProgramArguments"].as_array().unwrap()[1].as_string(),
        machine.path(odd).join("dist/index.js").to_str()
    );
    assert_eq!(machine.calls(), ["enable", "bootstrap", "kickstart"]);
    machine.finds("service", &[]);
    machine.run("undo").exits(0);
    assert_eq!((machine.calls(), machine.path("Library").exists()), (vec!["bootout".to_owned()], false));
}

#[test]
fn a_cached_label_is_unloaded() {
    let machine = Machine::launchd("2026.6.35");
    machine.start();
    machine.finds("service", &["warning: launchd still has ai.openclaw.gateway loaded, though its file is gone"]);
    machine.run("--repair --only service").exits(0);
    assert_eq!(machine.calls(), ["bootout"]);
}

#[test]
fn a_job_loaded_from_an_earlier_file_is_loaded_again() {
    let (machine, _) = with_agent("2026.2.12", |text| text);
    let _gateway = machine.gateway();
    machine.write(
        "sim/print",
        "gui/501/ai.openclaw.gateway = {\n\tstate = running\n\targuments = {\n\t\t/old/node\n\t}\n}\n",
    );
    machine.finds("service", &["warning: launchd still runs ai.openclaw.gateway by an earlier version"]);
    machine.run("--repair --only service").exits(0);
    assert_eq!(machine.calls(), ["bootout", "bootstrap", "kickstart"]);
}

#[test]
fn a_crashing_job_is_explained_from_its_error_log() {
    let (machine, _) = with_agent("2026.2.12", |text| text);
    machine.write("sim/print", "gui/501/ai.openclaw.gateway = {\n\tstate = spawn scheduled\n\truns = 13\n\tlast exit code = 78: EX_CONFIG\n}\n");
    machine.write(
        ".openclaw/logs/gateway.err.log",
        "Config invalid\nFile: ~/.openclaw/openclaw.json\nRun: openclaw doctor --fix\n",
    );
    machine
        .run("--only service")
        .exits(1)
        .says("restart loop")
        .says("status 78")
        .says("so far: 12")
        .says("rejects its config");
}

#[test]
fn a_legacy_agent_is_replaced() {
    let machine = Machine::launchd("2026.6.35");
    let old = stock("2026.2.12", "ai.openclaw.gateway.plist")
        .replace("ai.openclaw", "bot.molt")
        .replace("openclaw", "moltbot");
    machine.define("Library/LaunchAgents/bot.molt.gateway.plist", &old);
    machine.write("sim/bot.molt.gateway.on", "");
    let _gateway = machine.gateway();
    machine.run("--repair --only service").exits(0);
    assert_eq!(machine.calls(), ["bootout", "enable", "bootstrap", "kickstart"]);
    assert!(!machine.path("Library/LaunchAgents/bot.molt.gateway.plist").exists());
}
