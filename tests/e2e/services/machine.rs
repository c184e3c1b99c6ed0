//! A scratch home with OpenClaw, Node and a supervisor in it. The stand-ins keep their state in `sim/`.

use std::ops::Deref;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use super::mock::{Mock, Running, TOKEN, free_port};
use crate::support::{CONFIG, Home, Ran};

pub const UNIT: &str = ".config/systemd/user/openclaw-gateway.service";
pub const PLIST: &str = "Library/LaunchAgents/ai.openclaw.gateway.plist";
pub const SCRIPT: &str = ".openclaw/gateway.cmd";
pub const PACKAGE: &str = "lib/node_modules/openclaw";
pub const RELEASES: [&str; 3] = ["2026.2.12", "2026.6.35", "2026.9.6"];

/// After systemctl(1). `sim/NAME.show` overrides what it shows of a unit.
const SYSTEMCTL: &str = r#"
cd "$HOME/sim"; shift; verb=$1; unit=${2##*/}; file=$HOME/.config/systemd/user/$unit
case $verb:$2 in enable:/*) ln -sf "$2" "$file" ;; esac
[ -e "$file" ] || file=$HOME/system/$unit
[ -e "$file" ] || [ $verb = show ] || [ -z "$unit" ] || { echo "Unit $unit not found." >&2; exit 5; }
case $verb in
  show)
    cat "$unit.show" 2>/dev/null
    if [ -e "$file" ]; then echo LoadState=loaded; else echo LoadState=not-found; fi
    if [ -e "$unit.on" ]; then printf 'ActiveState=active\nSubState=running\nMainPID=%s\n' "$(cat pid)"; else printf 'ActiveState=inactive\nSubState=dead\nMainPID=0\n'; fi
    if [ -e "$unit.disabled" ]; then echo UnitFileState=disabled; else echo UnitFileState=enabled; fi
    exit ;;
  show-environment) echo "HOME=$HOME"; exit ;;
  start | restart) [ -e broken ] || { touch "$unit.on"; rm -f "$unit.show"; }; [ ! -e broken ] || cp broken "$unit.show" ;;
  stop) rm -f "$unit.on" ;;
  enable) rm -f "$unit.disabled" ;;
  disable) touch "$unit.disabled"; [ ! -L "$file" ] || rm "$file" ;;
esac
echo "$*" >>calls"#;

/// After loginctl(1).
pub const LOGINCTL: &str = r#"
cd "$HOME/sim"
case $1 in
  enable-linger) touch linger ;;
  disable-linger) rm -f linger ;;
  *) [ -e linger ] && echo Linger=yes || { echo "Failed to get user: User ID 1000 is not logged in or lingering" >&2; exit 1; } ;;
esac"#;

/// After launchctl(1). `sim/print` is what it prints of a loaded job.
const LAUNCHCTL: &str = r#"
cd "$HOME/sim"; label=${2##*/}
case $1 in
  print) [ -e "$label.on" ] || { echo "Could not find service \"$label\" in domain for user gui: 501" >&2; exit 113; }
    cat print 2>/dev/null || printf '%s = {\n\tstate = running\n\truns = 1\n\tpid = %s\n\tlast exit code = (never exited)\n}\n' "$2" "$(cat pid)"
    exit ;;
  bootstrap) touch "$(basename "$3" .plist).on"; rm -f print ;;
  bootout) rm "$label.on" || exit 3 ;;
esac
echo "$1" >>calls"#;

/// After Microsoft's page on schtasks. A registered task is `sim/NAME.xml`, in UTF-16.
const SCHTASKS: &str = r#"
cd "$HOME/sim"; verb=$1
while [ $# -gt 0 ]; do case $1 in /TN) name=$2 ;; /XML) xml=${2:-show} ;; esac; shift; done
case $verb in
  /Query)
    [ -n "$name" ] || exec cat listing
    [ -e "$name.xml" ] || { echo "ERROR: The system cannot find the file specified." >&2; exit 1; }
    [ -z "$xml" ] || exec iconv -f UTF-16 -t UTF-8 "$name.xml"
    if [ -e "$name.on" ]; then state='"Wird ausgeführt"' result=267009; else state='"Bereit"' result=1; fi
    printf '"PC","\\%s","N/A",%s,"Interactive only","1/2/2027","%s","PC\\alex","gateway.cmd","N/A"\r\n' "$name" "$state" $result
    exit ;;
  /Create) cp "$xml" "$name.xml" ;;
  /Delete) rm "$name.xml" ;;
  /Run) touch "$name.on" ;;
  /End) rm -f "$name.on" ;;
esac
echo "$verb $name" >>calls"#;

pub struct Machine {
    home: Home,
    pub port: u16,
    /// The file that exists while the standard service runs.
    switch: &'static str,
}

impl Deref for Machine {
    type Target = Home;

    fn deref(&self) -> &Home {
        &self.home
    }
}

impl Machine {
    /// With no supervisor.
    pub fn bare(release: &str) -> Self {
        let machine = Self { home: Home::new(), port: free_port(), switch: "" };
        machine.package(PACKAGE, release);
        machine.link("bin/openclaw", machine.path(PACKAGE).join("openclaw.mjs"));
        machine.node("node/bin/node", "24.16.0");
        machine.link("bin/node", machine.path("node/bin/node"));
        machine.write("sim/pid", std::process::id().to_string());
        machine.write("sim/calls", "");
        machine.configure(json!({}));
        machine
    }

    pub fn systemd(release: &str) -> Self {
        let machine = Self::bare(release).supervised("systemctl", SYSTEMCTL, "sim/openclaw-gateway.service.on");
        machine.stand_in("journalctl", r#"cat "$HOME/sim/journal""#);
        machine
    }

    pub fn launchd(release: &str) -> Self {
        Self::bare(release).supervised("launchctl", LAUNCHCTL, "sim/ai.openclaw.gateway.on")
    }

    pub fn windows(release: &str) -> Self {
        Self::bare(release).supervised("schtasks", SCHTASKS, "sim/OpenClaw Gateway.on")
    }

    fn supervised(self, program: &str, script: &str, switch: &'static str) -> Self {
        self.stand_in(program, script);
        Self { switch, ..self }
    }

    pub fn package(&self, folder: &str, release: &str) {
        let node = if release == "2026.9.6" { ">=24.16.0 <25 || >=26.1.0" } else { ">=22.12.0" };
        let manifest = json!({ "name": "openclaw", "version": release, "engines": { "node": node } });
        self.write(format!("{folder}/package.json"), manifest.to_string());
        self.write(format!("{folder}/dist/index.js"), "");
        self.chmod(self.write(format!("{folder}/openclaw.mjs"), "#!/usr/bin/env node\n"), 0o755);
    }

    pub fn node(&self, path: &str, version: &str) {
        self.chmod(self.write(path, format!("#!/bin/sh\necho v{version}\n")), 0o755);
    }

    /// A local gateway with a token, and `more` on top; its `gateway` keys replace those of the same name.
    pub fn configure(&self, mut more: Value) {
        let mut gateway = json!({ "mode": "local", "port": self.port, "auth": { "mode": "token", "token": TOKEN } });
        gateway.as_object_mut().unwrap().extend(more["gateway"].as_object().cloned().unwrap_or_default());
        gateway.as_object_mut().unwrap().retain(|_, value| !value.is_null());
        more["gateway"] = gateway;
        more["logging"] = json!({ "file": self.path("gateway.log") });
        self.write(CONFIG, format!("{more:#}"));
    }

    /// Text that was written for `/home/alex` and the default port, made to fit this machine.
    pub fn fit(&self, text: &str) -> String {
        let text = text.replace("18789", &self.port.to_string()).replace(&"a".repeat(32), TOKEN);
        text.replace("/home/alex", self.root().to_str().unwrap())
    }

    /// Writes [`Machine::fit`] of `text`, and returns that.
    pub fn define(&self, path: &str, text: &str) -> String {
        let text = self.fit(text);
        self.write(path, &text);
        text
    }

    /// A gateway that listens while the standard service runs.
    pub fn gateway(&self) -> Running {
        Mock { switch: Some(self.path(self.switch)), ..Mock::default() }.listen(self.port)
    }

    pub fn into_home(mut self) -> Home {
        self.home.gateway_port = self.port;
        self.home
    }

    pub fn start(&self) {
        self.write(self.switch, "");
    }

    /// What the supervisor was told to change, since the last time this was asked.
    pub fn calls(&self) -> Vec<String> {
        let calls = self.read("sim/calls").lines().map(str::to_owned).collect();
        self.write("sim/calls", "");
        calls
    }

    /// The system's units are those in `system/`, never this machine's own.
    pub fn command(&self, args: &str) -> Command {
        let mut command = self.home.command(args);
        command.env("SYSTEMD_UNIT_PATH", self.path("system")).env_remove("OPENCLAW_GATEWAY_PORT");
        command
    }

    pub fn run(&self, args: &str) -> Ran {
        Ran::from(&mut self.command(args))
    }

    /// `severity: message` for each finding of a check or family, with `~` for the home and `PORT` for the port.
    pub fn diagnose(&self, id: &str) -> Vec<String> {
        self.diagnose_with(id, "")
    }

    pub fn diagnose_with(&self, id: &str, flags: &str) -> Vec<String> {
        let line = |finding: Value| {
            format!("{}: {}", finding["severity"].as_str().unwrap(), finding["message"].as_str().unwrap())
        };
        let plain =
            |line: String| line.replace(self.root().to_str().unwrap(), "~").replace(&self.port.to_string(), "PORT");
        self.run(&format!("--json --only {id} {flags}")).findings(id).into_iter().map(line).map(plain).collect()
    }

    /// Each finding starts as its counterpart does, and there are no others.
    #[track_caller]
    pub fn finds(&self, id: &str, expected: &[&str]) {
        let found = self.diagnose(id);
        let agrees =
            found.len() == expected.len() && found.iter().zip(expected).all(|(found, start)| found.starts_with(start));
        assert!(agrees, "expected {expected:#?}\nfound {found:#?}");
    }
}

pub fn stock_bytes(release: &str, name: &str) -> Vec<u8> {
    std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/services").join(release).join(name)).unwrap()
}

/// A definition as `release` writes it.
pub fn stock(release: &str, name: &str) -> String {
    String::from_utf8(stock_bytes(release, name)).unwrap()
}

pub fn stock_unit() -> String {
    stock("2026.6.35", "openclaw-gateway.service")
}
