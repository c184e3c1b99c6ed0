//! Scheduled tasks and their scripts.

use super::machine::{Machine, PACKAGE, RELEASES, SCRIPT, stock, stock_bytes};

const TASK: &str = "sim/OpenClaw Gateway.xml";

pub fn with_task(release: &str, edit: impl Fn(String) -> String) -> (Machine, String) {
    let machine = Machine::windows(release);
    let text = machine.define(SCRIPT, &edit(stock(release, "gateway.cmd")));
    machine.write(TASK, stock_bytes("2026.6.35", "task.xml"));
    machine.start();
    (machine, text)
}

fn task(machine: &Machine) -> String {
    let bytes = std::fs::read(machine.path(TASK)).unwrap();
    assert_eq!(bytes[..2], [0xff, 0xfe]);
    String::from_utf16(&bytes.chunks(2).map(|pair| u16::from_le_bytes([pair[0], pair[1]])).collect::<Vec<_>>()).unwrap()
}

fn register(machine: &Machine, name: &str, xml: &str) {
    machine.write(name, xml.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
}

#[test]
fn the_tasks_of_the_real_releases_pass() {
    for release in RELEASES {
        with_task(release, |text| text).0.finds("service", &[]);
    }
}

#[test]
fn only_the_words_at_fault_change_in_a_script() {
    let (machine, before) =
        with_task("2026.9.6", |text| text.replace(PACKAGE, "old").replace("18789", "1234") + "rem mine\r\npause\r\n");
    machine.run("--repair --only service/supervisor").exits(0);
    let expected = before.replace("/old/", &format!("/{PACKAGE}/")).replace("1234", &machine.port.to_string());
    assert_eq!(machine.read(SCRIPT), expected);
}

#[test]
fn the_schedulers_limits_are_lifted_and_the_rest_of_the_xml_round_trips() {
    let (machine, _) = with_task("2026.6.35", |text| text);
    let sound = task(&machine).replace("alex", "Zoë 李");
    let limited =
        sound.replace("PT0S", "PT72H").replace("<StopIfGoingOnBatteries>false", "<StopIfGoingOnBatteries>true");
    register(&machine, TASK, &limited);
    machine.finds("service", &["warning: the scheduler ends the gateway", "warning: the task stops when"]);
    machine.run("--repair --only service").exits(0);
    assert_eq!(task(&machine), sound);
    machine.run("undo").exits(0);
    assert_eq!(task(&machine), limited);
}

#[test]
fn a_fresh_task_keeps_odd_paths_as_text_and_is_removed_by_undo() {
    let (machine, odd) = (Machine::windows("2026.9.6"), "a & b 100% é");
    machine.package(odd, "2026.9.6");
    std::fs::remove_file(machine.path("bin/openclaw")).unwrap();
    machine.link("bin/openclaw", machine.path(odd).join("openclaw.mjs"));
    let _gateway = machine.gateway();
    machine.run("gateway install").exits(0);
    let script = machine.read(SCRIPT);
    assert!(
        script.starts_with("@echo off & chcp 65001 >nul\r\n")
            && script.contains("a & b 100%% é/dist/index.js\" gateway"),
        "{script}"
    );
    assert!(task(&machine).contains(&format!("<Command>{}</Command>", machine.path(SCRIPT).display())));
    machine.finds("service", &[]);
    machine.run("undo").exits(0);
    assert!(!machine.path(TASK).exists() && !machine.path(SCRIPT).exists());
}

#[test]
fn a_stopped_task_is_run() {
    let (machine, _) = with_task("2026.6.35", |text| text);
    std::fs::remove_file(machine.path("sim/OpenClaw Gateway.on")).unwrap();
    let _gateway = machine.gateway();
    machine.run("--repair --only service").exits(0);
    assert_eq!(machine.calls(), ["/Run OpenClaw Gateway"]);
}

#[test]
fn a_legacy_task_is_replaced_and_comes_back_on_undo() {
    let machine = Machine::windows("2026.6.35");
    machine.define(".clawdbot/gateway.cmd", &stock("2026.2.12", "gateway.cmd").replace("openclaw", "clawdbot"));
    let old = machine.write("sim/Clawdbot Gateway.xml", stock_bytes("2026.6.35", "task.xml"));
    let _gateway = machine.gateway();
    machine.run("--repair --only service").exits(0);
    assert_eq!(machine.calls(), ["/Delete Clawdbot Gateway", "/Create OpenClaw Gateway", "/Run OpenClaw Gateway"]);
    machine.run("undo").exits(0);
    assert_eq!(std::fs::read(old).unwrap(), stock_bytes("2026.6.35", "task.xml"));
}

#[test]
fn a_deep_scan_finds_a_task_of_any_name() {
    let (machine, _) = with_task("2026.6.35", |text| text);
    let row = |name: &str, runs: &str| {
        format!("\"PC\",\"\\{name}\",\"N/A\",\"Ready\",\"Interactive\",\"N/A\",\"0\",\"PC\\a\",\"{runs}\",\"N/A\"\r\n")
    };
    machine.write(
        "sim/listing",
        row("Backup", "backup.exe") + &row("My bot", r#""C:\Program Files\npm\openclaw.cmd" gateway"#),
    );
    machine.finds("service/extra", &[]);
    machine
        .run("--deep --only service/extra")
        .says("My bot runs the same gateway")
        .says("/Delete /F /TN")
        .never_says("Backup");
}
