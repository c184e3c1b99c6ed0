//! The OAuth refresh, through the engine, against a token endpoint on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::path::PathBuf;
use std::process::Stdio;
use std::thread::{self, JoinHandle};

use openclaw::paths::Paths;
use openclaw::{Install, Options, logins};
use repairs::Plan;
use repairs::auth::{Provider, Refresh};
use repairs::engine::Run;
use serde_json::{Value, json};

use super::homes::*;
use crate::support::Home;

const GRANTED: &str = r#"{"access_token":"new-access","refresh_token":"new-refresh","expires_in":3600}"#;

fn expired(provider: &str) -> Home {
    let home = home(JSON_ERA, json!({}));
    let mut login = oauth(provider, "spent-refresh", in_hours(-2));
    login["accountId"] = "kept".into();
    home.write(MAIN_LOGINS, store(json!({ "p:me": login })));
    home
}

fn lock(home: &Home) -> PathBuf {
    home.path(format!("{MAIN_LOGINS}.lock"))
}

/// Answers one request, and gives it back with whether the store was locked meanwhile.
fn endpoint(home: &Home, status: &'static str, answer: &'static str) -> (String, JoinHandle<(String, bool)>) {
    let (listener, lock) = (TcpListener::bind("127.0.0.1:0").unwrap(), lock(home));
    let url = format!("http://{}/token", listener.local_addr().unwrap());
    let serve = move || {
        let mut stream = BufReader::new(listener.accept().unwrap().0);
        let head: Vec<_> = stream
            .by_ref()
            .lines()
            .map(|line| line.unwrap().to_lowercase())
            .take_while(|line| !line.is_empty())
            .collect();
        let header = |name| head.iter().find_map(|line| line.strip_prefix(name)).unwrap();
        let mut body = vec![0; header("content-length: ").parse().unwrap()];
        stream.read_exact(&mut body).unwrap();
        let was_locked = lock.exists();
        write!(stream.get_mut(), "HTTP/1.1 {status}\r\ncontent-length: {}\r\n\r\n{answer}", answer.len()).unwrap();
        (format!("{}\n{}", header("content-type: "), String::from_utf8(body).unwrap()), was_locked)
    };
    (url, thread::spawn(serve))
}

/// Plans the refresh, lets `meanwhile` happen, and applies it.
fn refresh(home: &Home, release: &str, token_url: String, meanwhile: impl FnOnce()) -> Result<(), String> {
    let install = Install::open(Paths::in_home(home.root()), Options::default());
    let login = logins::of_agent(&install, install.default_agent()).unwrap().remove(0);
    let refresh = Refresh {
        provider: Provider { token_url, ..Provider::named(&login.provider).unwrap() },
        store: home.path(MAIN_LOGINS),
        token: login.credential.refresh_token().unwrap().clone(),
        profile: login.id,
        release: release.parse().unwrap(),
    };
    let mut plan = Plan::new(&install);
    plan.add(refresh.repair().shared());
    meanwhile();
    let mut run = Run::begin(&install.paths, "doctor", &plan).unwrap();
    let result = run.apply(&plan, |_| {}).remove(0).result.map_err(|error| error.to_string());
    run.finish();
    result
}

#[test]
fn anthropic_is_asked_in_json_under_the_lock_and_undo_keeps_the_new_token() {
    let home = expired("anthropic");
    let (url, server) = endpoint(&home, "200 OK", GRANTED);
    refresh(&home, JSON_ERA, url, || {}).unwrap();

    let (request, was_locked) = server.join().unwrap();
    let (kind, body) = request.split_once('\n').unwrap();
    let client = "9d1c250a-e61b-44d9-88ed-5944d1962f5e";
    assert!(kind.starts_with("application/json") && was_locked && !lock(&home).exists());
    assert_eq!(
        serde_json::from_str::<Value>(body).unwrap(),
        json!({ "grant_type": "refresh_token", "client_id": client, "refresh_token": "spent-refresh" })
    );

    home.run("undo --force");
    let login = &home.read_json(MAIN_LOGINS)["profiles"]["p:me"];
    assert_eq!([&login["access"], &login["refresh"], &login["accountId"]], ["new-access", "new-refresh", "kept"]);
    assert!((in_hours(0)..in_hours(1)).contains(&login["expires"].as_i64().unwrap()));
    assert!(home.tree().values().all(|file| !file.contains("spent-refresh")));
}

#[test]
fn openai_is_asked_in_a_form() {
    let home = expired("openai-codex");
    let (url, server) = endpoint(&home, "200 OK", GRANTED);
    refresh(&home, "2026.5.28", url, || {}).unwrap();
    let form = "grant_type=refresh_token&client_id=app_EMoamEEZ73f0CkXaXp7hrann&refresh_token=spent-refresh";
    assert_eq!(server.join().unwrap(), (format!("application/x-www-form-urlencoded\n{form}"), true));
}

#[test]
fn a_refusal_changes_nothing_and_quotes_nothing() {
    for (status, answer, said) in [
        ("400 Bad Request", r#"{"error":"spent-refresh is invalid"}"#, "log in again"),
        ("307 Moved\r\nlocation: /elsewhere", "", "HTTP 307"),
        ("200 OK", "{}", "no access token"),
    ] {
        let home = expired("anthropic");
        let before = home.users_tree();
        let error = refresh(&home, JSON_ERA, endpoint(&home, status, answer).0, || {}).unwrap_err();
        assert!(error.contains(said) && !error.contains("spent-refresh"), "{error}");
        assert_eq!(home.users_tree(), before);
    }
}

#[test]
fn nothing_is_sent_once_the_gateway_has_refreshed_it_or_while_it_holds_the_lock() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let url = format!("http://{}/token", listener.local_addr().unwrap());

    let home = expired("anthropic");
    let renew = || drop(home.write(MAIN_LOGINS, store(json!({ "p:me": oauth("anthropic", "renewed", in_hours(8)) }))));
    refresh(&home, JSON_ERA, url.clone(), renew).unwrap();
    let error = refresh(&home, JSON_ERA, url, || drop(home.mkdir(lock(&home)))).unwrap_err();
    assert!(error.contains("OpenClaw holds") && lock(&home).exists() && listener.accept().is_err());
}

#[test]
fn it_is_offered_only_at_a_prompt() {
    let home = expired("anthropic");
    let findings = home.run("--json --only auth").findings("auth/oauth-expiry");
    assert_eq!(findings[0]["repair"]["class"], "attended");
    home.run("--dry-run --repair --force --only auth").says("in a terminal").never_says("Would");
}

#[test]
fn at_the_prompt_a_no_sends_nothing_and_neither_does_a_yes_that_comes_too_late() {
    for answer in ["n", "y"] {
        let (home, proxy) = (expired("anthropic"), TcpListener::bind("127.0.0.1:0").unwrap());
        proxy.set_nonblocking(true).unwrap();
        let mut command = home.command("--only auth/oauth-expiry");
        command.env("ALL_PROXY", format!("http://{}", proxy.local_addr().unwrap())).stdin(Stdio::inherit());
        let mut terminal = rexpect::session::spawn_command(command, Some(20_000)).unwrap();
        terminal.exp_string("cannot be undone").unwrap();
        terminal.exp_regex(r"(?i)\[y/n\]").unwrap();
        if answer == "y" {
            home.write(MAIN_LOGINS, store(json!({ "p:me": oauth("anthropic", "renewed", in_hours(48)) })));
        }
        let before = home.users_tree();
        terminal.send_line(answer).unwrap();
        assert!(!terminal.exp_eof().unwrap().contains("spent-refresh"));
        assert!(proxy.accept().is_err() && home.users_tree() == before);
    }
}
