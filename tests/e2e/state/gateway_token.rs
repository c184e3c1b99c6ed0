use serde_json::{Value, json};

use super::homes::*;
use crate::support::{CONFIG, Home};

const CHECK: &str = "auth/gateway-token";
const GENERATE: &str = "--generate-gateway-token --only auth/gateway-token";
const OTHER: &str = "0a1b2c3d4e5f60718293a4b5c6d7e8f90a1b2c3d4e5f6071";

fn with_auth(auth: Value) -> Home {
    home(SQLITE_ERA, json!({ "gateway": { "auth": auth } }))
}

fn token(home: &Home) -> String {
    home.config()["gateway"]["auth"]["token"].as_str().unwrap().to_owned()
}

#[cfg(target_os = "linux")]
fn with_unit(home: &Home, line: &str) {
    let command = format!("/usr/bin/node /opt/openclaw/dist/index.js gateway --port {}", crate::support::closed_port());
    let unit = format!("[Service]\nExecStart={command}\n{line}\n");
    home.write(".config/systemd/user/openclaw-gateway.service", unit);
}

#[test]
fn a_missing_token_is_generated_on_request_and_never_shown() {
    let tokens = [(); 2].map(|()| {
        let home = with_auth(json!({}));
        home.finds(CHECK, &[&["warning", "has no token"]]);
        home.run("--non-interactive --only auth").never_says("Changed");
        let ran = home.run(GENERATE).exits(0);
        let token = token(&home);
        assert!(token.len() == 48 && token.chars().all(|c| c.is_ascii_hexdigit()));
        ran.never_says(&token);
        home.finds(CHECK, &[]);
        token
    });
    assert_ne!(tokens[0], tokens[1]);
    with_auth(json!({})).run(&format!("--dry-run {GENERATE}")).says("********");
}

#[test]
fn a_weak_token_is_replaced_only_on_request() {
    let home = with_auth(json!({ "token": "hunter22" }));
    home.finds(CHECK, &[&["warning", "shorter than 24"]]);
    home.run("--repair --force --only auth").never_says("hunter22");
    assert_eq!(token(&home), "hunter22");
    home.run(GENERATE).exits(0);
    assert_eq!(token(&home).len(), 48);
}

#[test]
fn a_redaction_mark_is_no_token() {
    with_auth(json!({ "token": "__OPENCLAW_REDACTED__" })).finds(CHECK, &[&["error", "placeholder"]]);
}

#[test]
fn what_works_is_never_replaced() {
    for auth in [
        json!({ "token": TOKEN }),
        json!({ "token": "${MY_TOKEN}" }),
        json!({ "token": { "source": "env", "provider": "default", "id": "MY_TOKEN" } }),
        json!({ "token": { "source": "exec", "provider": "vault", "id": "gateway" } }),
        json!({ "password": "correct horse battery" }),
        json!({ "mode": "trusted-proxy" }),
    ] {
        let home = with_auth(auth);
        home.write(".openclaw/.env", format!("MY_TOKEN={TOKEN}\n"));
        let before = home.tree();
        home.run(GENERATE).exits(0).says("No problems found");
        assert_eq!(home.tree(), before);
    }
}

#[test]
fn an_unset_reference_stays_and_its_variable_is_set() {
    let home = with_auth(json!({ "token": "${MY_TOKEN}" }));
    home.write(".openclaw/.env", "# mine\r\nA=1");
    let config = home.read(CONFIG);
    home.run(GENERATE).exits(0);
    assert_eq!(home.read(CONFIG), config);
    assert_eq!(home.read(".openclaw/.env").strip_prefix("# mine\r\nA=1\r\nMY_TOKEN=").unwrap().len(), 50);
}

#[test]
fn a_different_token_in_dotenv_names_both_places_and_the_winner() {
    let home = with_auth(json!({ "token": TOKEN }));
    home.write(".openclaw/.env", format!("\u{feff}export OPENCLAW_GATEWAY_TOKEN=\"{OTHER}\"\r\n"));
    home.finds(CHECK, &[&["warning", ".openclaw/.env differs from the token in the config, which wins"]]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_different_token_in_the_unit_names_both_places_and_the_winner() {
    let home = with_auth(json!({ "token": TOKEN }));
    with_unit(&home, &format!("Environment=OPENCLAW_GATEWAY_TOKEN={OTHER}"));
    home.finds(CHECK, &[&["openclaw-gateway.service) differs from the token in the config, which wins"]]);

    home.write(CONFIG, config(SQLITE_ERA, json!({ "gateway": { "auth": {} } })));
    home.write(".openclaw/.env", format!("OPENCLAW_GATEWAY_TOKEN={TOKEN}\n"));
    home.finds(CHECK, &[&[".env differs from the token in the service", "which wins"]]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_token_from_an_environment_file_is_no_finding() {
    for auth in [json!({ "token": TOKEN }), json!({ "token": "${OPENCLAW_GATEWAY_TOKEN}" }), json!({})] {
        let home = with_auth(auth);
        let file = home.write("secrets.env", format!("OPENCLAW_GATEWAY_TOKEN={TOKEN}\n"));
        with_unit(&home, &format!("EnvironmentFile={}", file.display()));
        home.finds(CHECK, &[]);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_dotenv_that_the_service_loads_is_one_place() {
    let home = with_auth(json!({ "token": TOKEN }));
    home.write(".openclaw/.env", format!("OPENCLAW_GATEWAY_TOKEN={OTHER}\n"));
    with_unit(&home, "EnvironmentFile=%h/.openclaw/.env");
    home.finds(CHECK, &[&[".env differs from the token in the config"]]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_token_that_may_be_out_of_sight_is_only_replaced_on_request() {
    for lines in ["ExecStart=\nExecStart=/opt/start.sh", "EnvironmentFile=%h/unreadable"] {
        let home = with_auth(json!({}));
        home.mkdir("unreadable");
        with_unit(&home, lines);
        home.run("--repair --force --only auth").says("its service may give it one").never_says("Changed");
        home.run(GENERATE).exits(0).says("Changed");
    }
}

#[test]
fn the_variables_earlier_name_counts_while_the_release_reads_it() {
    for (release, expected) in [(JSON_ERA, &[][..]), (SQLITE_ERA, &[&["has no token"][..]])] {
        let home = home(release, json!({ "gateway": { "auth": {} } }));
        home.write(".openclaw/.env", format!("CLAWDBOT_GATEWAY_TOKEN={TOKEN}\n"));
        home.finds(CHECK, expected);
    }
}
