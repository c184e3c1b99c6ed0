//! macOS and Windows. Input: a value to write, a definition, and the environment file `env` of launchd's wrapper.
//! Words: `openclaw/src/service`
#![no_main]

use clawdoctor_fuzz::{Home, parts, service, text};
use openclaw::service::launchd::Launchd;
use openclaw::service::schtasks::{Schtasks, Task};
use repairs::service::Edits;
use repairs::{Action, Content, Write};
use service_templates::{launchd, schtasks};

const PLIST: &str = "Library/LaunchAgents/ai.openclaw.gateway.plist";

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [value, definition, environment] = parts(input);
    // OpenClaw's scripts double a caret where cmd.exe does not, so one in a value has two readings.
    let value = &text(value).replace('^', "");
    if definition.is_empty() {
        service::fresh_reads_back(&Launchd, value, |gateway| launchd::plist(gateway, "ai.openclaw.gateway", "/log"));
        service::fresh_reads_back(&Schtasks, value, schtasks::script);
    } else if definition.starts_with(b"@") {
        service::edits_read_back(&Home::with([(".openclaw/gateway.cmd", definition)]), &Schtasks, value);
    } else if text(definition).split("-env-wrapper.sh").skip(1).all(|rest| rest.starts_with("</string><string>env<")) {
        service::edits_read_back(&Home::with([(PLIST, definition), ("env", environment)]), &Launchd, value);
        edits_a_task(definition);
    }
});

fn edits_a_task(xml: &[u8]) -> Option<()> {
    let task = Task::parse("task", xml.to_vec())?;
    let writes = Edits::set_task_setting(&task, "ExecutionTimeLimit", "PT0S")?.writes();
    let [Action::Write(Write { content: Content::Text(xml) | Content::Opaque(xml), .. })] = &writes[..] else {
        panic!()
    };
    let edited = Task::parse("task", xml.clone()).unwrap();
    assert_eq!(edited.setting("Settings.ExecutionTimeLimit").unwrap().value, "PT0S");
    Some(())
}
