use std::time::Duration;

use openclaw::cron::{self, Schedule};
use openclaw::paths::Paths;
use openclaw::sessions::{Role, Store};
use openclaw::{Install, Options};
use serde_json::json;

use super::{edit_config, stay_offline, with_gateway};
use crate::peer::{Peer, RELEASES};

/// A model on loopback whose answer is long enough for the newest release to compress it.
const MODEL: &str = r#"require("http").createServer((request, response) => request.resume().on("end", () => {
    const chunk = (delta, finish_reason) => `data: ${JSON.stringify({ id: "1", choices: [{ index: 0, delta, finish_reason }] })}\n\n`;
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(chunk({ role: "assistant", content: "Noted. ".repeat(2000) }, null) + chunk({}, "stop") + "data: [DONE]\n\n");
})).listen(19999, "127.0.0.1")"#;

const SCRIPT: &str = r#"node model.cjs >/dev/null 2>&1 & model=$!
    trap 'kill $model $gateway; wait' EXIT
    { "$oc" cron add --name poll --every 6h --agent main --session isolated --message Poll --no-deliver --disabled
      "$oc" agent --agent main --message "Remember the milk"; } >/dev/null
    "$cd" --json --deep --only state --only auth --only security"#;

#[test]
#[ignore = "needs the real programs"]
fn what_a_live_gateway_writes_is_healthy_and_reads_back() {
    for release in RELEASES {
        let peer = Peer::openclaw(release);
        let home = peer.onboarded();
        peer.install_in(&home);
        home.write("model.cjs", MODEL);
        edit_config(&home, |config| {
            stay_offline(config);
            let models = json!([{ "id": "echo", "name": "echo", "contextWindow": 200_000, "maxTokens": 8000 }]);
            config["models"]["providers"]["lab"] = json!({ "baseUrl": "http://127.0.0.1:19999/v1", "apiKey": "made-up", "api": "openai-completions", "models": models });
            config["agents"]["defaults"]["model"] = json!({ "primary": "lab/echo" });
            config["agents"]["defaults"]["models"] = json!({ "lab/echo": {} });
        });
        assert_eq!(with_gateway(&peer, &home, SCRIPT).findings(""), [json!(null); 0], "{release}");

        let install = Install::open(Paths::in_home(home.root()), Options::default());
        let store = Store::of(&install, install.default_agent());
        let sessions = store.sessions().unwrap();
        let main = sessions.iter().find(|session| session.key.as_deref() == Some("agent:main:main")).unwrap();
        let mut messages = Vec::new();
        store.read(main, |message| messages.push(message)).unwrap();
        let said = |role, text| messages.iter().any(|message| message.role == role && message.text.contains(text));
        assert!(said(Role::User, "Remember the milk") && said(Role::Assistant, "Noted. Noted."), "{release}");

        let jobs: Vec<_> = cron::jobs(&install).unwrap().into_iter().filter(|job| !job.managed).collect();
        let [job] = jobs.as_slice() else { panic!("{release}: {jobs:#?}") };
        assert!(job.name == "poll" && !job.enabled, "{release}");
        assert!(matches!(job.schedule, Schedule::Every { interval, .. } if interval == Duration::from_hours(6)));
    }
}
