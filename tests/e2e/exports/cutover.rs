//! Handing channels and jobs from a running OpenClaw gateway to Hermes.

use std::net::TcpListener;
use std::thread;

use serde_json::json;
use tungstenite::Message;

use super::fleet::*;
use crate::support::{Home, Ran};

/// Runs `args` while a gateway greets whoever connects.
pub fn run_beside_gateway(home: &Home, args: &str) -> Ran {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    thread::spawn(move || {
        for mut socket in listener.incoming().flatten().filter_map(|stream| tungstenite::accept(stream).ok()) {
            let mut frame = json!({ "type": "event", "event": "connect.challenge", "payload": { "nonce": "n" } });
            while let Ok(Message::Text(request)) =
                socket.send(Message::text(frame.to_string())).and_then(|()| socket.read())
            {
                let request: serde_json::Value = serde_json::from_str(&request).unwrap();
                frame = json!({ "type": "res", "id": request["id"], "ok": true, "payload": { "ok": true } });
            }
        }
    });
    Ran::from(home.command(args).env("OPENCLAW_GATEWAY_PORT", port.to_string()))
}

#[test]
fn nothing_runs_twice_and_a_second_export_completes_the_move() {
    let home = fleet();
    append(&home, ".openclaw/.env", "TELEGRAM_BOT_TOKEN=3:made-up-secret-stray\n");
    let ran = run_beside_gateway(&home, &format!("{EXPORT} --json")).exits(0);
    assert_eq!([status(&ran, "ops", "telegram (ops)"), status(&ran, "main", "digest")], ["waiting", "waiting"]);
    let steps = ran.json()["nextSteps"].to_string();
    assert!(
        steps.find("gateway stop") < steps.find("--include-secrets")
            && steps.find("--include-secrets") < steps.find("gateway start")
    );
    for login in ["BOT_TOKEN=", "WHATSAPP_ENABLED", "made-up-secret-whatsapp"] {
        assert_eq!(holding(&home, ".hermes", login), [""; 0]);
    }
    assert!(home.read(".hermes/.env").contains("TELEGRAM_ALLOWED_USERS=1001,1002\nTELEGRAM_HOME_CHANNEL=1001\n"));
    assert_eq!(home.read_json(".hermes/cron/jobs.json")["jobs"][0]["enabled"], false);

    append(&home, MAIN_TRANSCRIPT, &(message("user", "One more thing") + &message("assistant", "Noted")));
    append(&home, &format!("{WORKSPACE}/memory/2026-03-01.md"), "- A late addition\n");
    home.run(EXPORT).exits(0).never_says("conflict").never_says("waiting");
    assert!(home.read(".hermes/.env").contains("TELEGRAM_BOT_TOKEN=1:made-up-secret-telegram-main\n"));
    let ops = home.read(".hermes/profiles/ops/.env");
    assert!(
        ops.contains("TELEGRAM_BOT_TOKEN=2:made-up-secret-telegram-ops\n")
            && ops.contains("TELEGRAM_ALLOWED_USERS=1001\n")
    );
    let research = home.read(".hermes/profiles/research/.env");
    assert!(
        research.contains("WHATSAPP_ENABLED=true\n")
            && research.contains("WHATSAPP_HOME_CHANNEL=15555550100@s.whatsapp.net\n")
    );
    assert!(!research.contains("TELEGRAM_BOT_TOKEN"));
    assert_eq!(
        holding(&home, ".hermes", "made-up-secret-prekey"),
        ["profiles/research/platforms/whatsapp/session/pre-key-1.json"]
    );
    let jobs = home.read_json(".hermes/cron/jobs.json");
    assert_eq!((jobs["jobs"].as_array().unwrap().len(), &jobs["jobs"][0]["enabled"]), (3, &json!(true)));
    let stored = query(&home, ".hermes/state.db", "SELECT content FROM messages").concat();
    assert_eq!(["lighthouse", "One more thing", "A late addition"].map(|text| stored.matches(text).count()), [1, 1, 1]);
}

#[test]
fn someone_routed_to_another_agent_does_not_reach_the_accounts_owner() {
    let home = fleet();
    let binding = json!({ "agentId": "research", "match": { "channel": "telegram", "peer": { "kind": "direct", "id": "1002" } } });
    configure(&home, json!({ "bindings": [binding] }));
    let ran = home.run(&format!("{EXPORT} --json")).exits(0);
    assert!(home.read(".hermes/.env").contains("TELEGRAM_ALLOWED_USERS=1001\n"));
    assert_eq!(
        [status(&ran, "research", "some chats of telegram"), status(&ran, "main", "telegram (ops)")],
        ["manual", "manual"]
    );
}

#[test]
fn a_linked_device_alone_does_not_switch_whatsapp_on() {
    let home = fleet();
    configure(&home, json!({ "channels": { "whatsapp": null }, "bindings": [] }));
    assert_eq!(status(&home.run(&format!("{EXPORT} --json")).exits(0), "main", "whatsapp"), "skipped");
    assert_eq!(holding(&home, ".hermes", "WHATSAPP_ENABLED"), [""; 0]);
}

#[test]
fn other_platforms_move_under_the_names_that_hermes_reads() {
    let home = fleet();
    home.write(".openclaw/openclaw-weixin/accounts.json", r#"["ab-im-bot"]"#);
    home.write(
        ".openclaw/openclaw-weixin/accounts/ab-im-bot.json",
        r#"{ "token": "made-up-secret-weixin", "userId": "me@im.wechat" }"#,
    );
    append(&home, ".openclaw/.env", "MY_DISCORD=made-up-secret-discord\n");
    configure(
        &home,
        json!({ "channels": {
        "discord": { "token": { "source": "env", "provider": "default", "id": "MY_DISCORD" }, "dm": { "allowFrom": ["user:77"] }, "defaultTo": "channel:88" },
        "slack": { "botToken": "made-up-secret-bot", "appToken": "made-up-secret-app", "allowFrom": ["U1"] },
        "signal": { "account": "+15555550111", "allowFrom": ["+15555550100"] },
        "imessage": { "enabled": true },
    } }),
    );
    let ran =
        home.run(&format!("{EXPORT} --json --agent main")).exits(0).never_says(SECRET).says("set SLACK_HOME_CHANNEL");
    assert_eq!(status(&ran, "main", "imessage"), "manual");
    let env = home.read(".hermes/.env");
    for line in [
        "DISCORD_BOT_TOKEN=made-up-secret-discord",
        "DISCORD_ALLOWED_USERS=77",
        "DISCORD_HOME_CHANNEL=88",
        "SLACK_APP_TOKEN=made-up-secret-app",
        "SIGNAL_HTTP_URL=http://127.0.0.1:8080",
        "SIGNAL_HOME_CHANNEL=+15555550100",
        "WEIXIN_ACCOUNT_ID=ab@im.bot",
        "WEIXIN_HOME_CHANNEL=me@im.wechat",
    ] {
        assert!(env.lines().any(|found| found == line), "{line} is not in\n{env}");
    }
}
