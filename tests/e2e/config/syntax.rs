use serde_json::json;

use crate::support::{CONFIG, Home};

const REPAIR: &str = "--repair --only config --release 2026.2.12";
const GOOD: &str = "{ gateway: { mode: 'local', port: 19001 }, logging: { level: 'debug' } }\n";

#[test]
fn a_slip_is_placed_and_mended_with_nothing_else_changed() {
    let home = Home::with_config("{\n  gateway: { mode: “local” port: 1 }, // it’s “fine” here\n}");
    let places: Vec<_> =
        home.run("--json").findings("config/").iter().map(|found| json!([found["line"], found["column"]])).collect();
    assert_eq!(places, [json!([2, 20]), json!([2, 27])]);
    home.run("--non-interactive").exits(1);
    home.run(REPAIR).exits(0);
    assert_eq!(home.read(CONFIG), "{\n  gateway: { mode: \"local\", port: 1 }, // it’s “fine” here\n}");
}

#[test]
fn a_syntax_repair_and_the_migrations_behind_it_are_one_preview_and_one_write() {
    let home = Home::with_config("```json\n{ routing: { queue: { mode: 'collect' } } logging: {} }\n```\n");
    let changes = home.run(&format!("{REPAIR} --dry-run --json")).json()["changes"].clone();
    assert_eq!(home.run(&format!("{REPAIR} --json")).exits(0).json()["changes"].as_array().unwrap().len(), 1);
    assert!(changes[0]["diff"].as_str().unwrap().contains("messages"));
    assert_eq!(home.config(), json!({ "logging": {}, "messages": { "queue": { "mode": "collect" } } }));
}

#[test]
fn a_slip_in_an_included_file_is_mended_there() {
    let home = Home::with_config("{ $include: ['a.json5', 'b.json5'] }");
    home.write(".openclaw/a.json5", "{ logging: {} tools: {} }");
    home.write(".openclaw/b.json5", r#"{ agents: { defaults: { workspace: "C:\Users\me" } } }"#);
    home.run(REPAIR).exits(0);
    assert_eq!(home.read(CONFIG), "{ $include: ['a.json5', 'b.json5'] }");
    assert_eq!(home.read_json(".openclaw/b.json5")["agents"]["defaults"]["workspace"], r"C:\Users\me");
}

#[test]
fn utf16_files_are_saved_as_utf8() {
    let utf16 = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let home = Home::with_config(utf16("{ gateway: { auth: { token: '${T}' } } } // 設定\r\n"));
    home.write(".openclaw/.env", utf16("T=made-up-value\r\n"));
    home.run("--lint").exits(1).says("UTF-16");
    home.run(REPAIR).exits(0).never_says("made-up-value");
    assert_eq!(home.read(CONFIG), "{ gateway: { auth: { token: '${T}' } } } // 設定\r\n");
    assert_eq!(home.read(".openclaw/.env"), "T=made-up-value\r\n");
}

#[test]
fn a_cut_off_empty_or_clobbered_config_is_offered_the_newest_backup_that_parses() {
    for broken in [&GOOD[..40], "", "\0\0\0\0", "{}"] {
        let home = Home::with_config(broken);
        for (name, text, age) in
            [("bak", "{ gateway:", 1), ("last-good", GOOD, 2), ("bak.1", "{ gateway: { mode: 'remote' } }", 3)]
        {
            let file = std::fs::File::open(home.write(format!("{CONFIG}.{name}"), text)).unwrap();
            file.set_modified(std::time::SystemTime::now() - std::time::Duration::from_secs(age * 60)).unwrap();
        }
        let before = home.users_tree();
        home.run(REPAIR).says("openclaw.json.last-good");
        assert_eq!(home.users_tree(), before);
        home.run(&format!("{REPAIR} --force --dry-run")).says("+{ gateway: { mode: 'local', port: 19001 }");

        home.run(&format!("{REPAIR} --force")).exits(0);
        assert_eq!(home.read(CONFIG), GOOD);
        let kept = home.tree().into_keys().find(|path| path.to_string_lossy().contains(".broken-")).unwrap();
        assert_eq!(home.read(kept), broken);
        home.run("undo").exits(0);
        assert_eq!(home.users_tree(), before);
    }
}

#[test]
fn our_journal_serves_as_a_backup() {
    let home = Home::with_config("{ routing: { queue: { mode: 'collect' } } }");
    home.run(REPAIR).exits(0);
    let migrated = home.config();
    home.write(CONFIG, "{ messages: {");
    home.run(&format!("{REPAIR} --force")).exits(0);
    assert_eq!(home.config(), migrated);
}

#[test]
fn without_a_backup_the_braces_are_not_closed() {
    let home = Home::with_config(&GOOD[..40]);
    home.run(&format!("{REPAIR} --force")).exits(1).says("openclaw.json:1:").says("by hand");
    assert_eq!(home.read(CONFIG), GOOD[..40]);
}

#[test]
fn an_include_from_outside_the_folder_is_an_error_where_the_release_refuses_it() {
    let home = Home::with_config("{ $include: 'linked.json5' }");
    home.link(".openclaw/linked.json5", home.write("dotfiles/part.json5", GOOD));
    home.run("--only config --release 2026.2.12").exits(0);
    home.run("--only config --release 2026.9.6").exits(1).says("OPENCLAW_INCLUDE_ROOTS");
    home.write(".openclaw/.env", "OPENCLAW_INCLUDE_ROOTS=~/dotfiles");
    home.run("--only config --release 2026.9.6").exits(0);
}
