//! The repair of a config. Input: the release, the config, and lines of `path=value` that are set in it first.
//! Words: `repairs/src/migrations repairs/src/syntax checks/src/config`
#![no_main]

use std::sync::Arc;

use clawdoctor_fuzz::contents::Contents;
use clawdoctor_fuzz::{Home, names_outside, parts, text};
use openclaw::Install;
use openclaw::config::{Document, Draft, Source, parse_value};
use openclaw::release::Version;
use repairs::{Action, Class, Plan, parked, syntax};

const RELEASES: [Version; 4] =
    [Version::new(2026, 2, 12), Version::new(2026, 4, 10), Version::new(2026, 6, 35), Version::new(2026, 9, 6)];
const CONFIG: &str = ".openclaw/openclaw.json";
/// As many as the doctor makes.
const MOST_PASSES: usize = 16;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [release, config, settings] = parts(input);
    mends_once(config);
    if text(input).contains("$include") && names_outside(input) {
        return;
    }
    let release = RELEASES[usize::from(release.first().copied().unwrap_or(0)) % RELEASES.len()];
    let config = with_settings(config, &text(settings)).unwrap_or_else(|| config.to_vec());
    let home = Home::with([(CONFIG, &config[..])]);
    let install = home.install(Some(release));
    let plan = repairs(&install);
    if plan.is_empty() {
        return;
    }
    home.apply_plan(&plan);

    let second = repairs(&home.install(Some(release)));
    let left: Vec<_> = second.units().into_iter().flat_map(|unit| unit.repairs).collect();
    assert!(left.is_empty(), "a second run still has {left:#?}");
    if install.config().is_ok() {
        let kept =
            Contents::of([&home.paths.config, &parked::file(&home.paths)].map(std::fs::read).into_iter().flatten());
        let lost: Vec<_> = Contents::of([config]).comments.difference(&kept.comments).cloned().collect();
        assert!(lost.is_empty(), "the repair loses {lost:?}");
    }
});

fn mended(bytes: &[u8]) -> Option<Vec<u8>> {
    match syntax::mend(&Source::new(CONFIG.into(), Some(bytes.to_vec())))?.action {
        Action::RewriteConfig { bytes, .. } => Some(bytes),
        other => panic!("{other}"),
    }
}

fn mends_once(config: &[u8]) {
    let is_utf16 = matches!(config, [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]);
    let Some(once) = mended(config).filter(|_| !is_utf16) else { return };
    let (before, after) = (text(config), text(&once));
    assert!(parse_value(&after).is_ok());
    assert!(parse_value(&before).is_err() || before.contains('\\'), "a sound config became {after}");
    assert_eq!(mended(&once).as_deref().map(text), None, "{after} is mended again");
    let digits = |text: &str| text.matches(|c: char| c.is_ascii_digit()).collect::<String>();
    assert!(digits(&before) == digits(&after) || before.contains("```"));
}

/// A line reaches a deep key in one mutation, where JSON takes many.
fn with_settings(config: &[u8], settings: &str) -> Option<Vec<u8>> {
    let path = std::path::Path::new(CONFIG);
    let mut draft = Draft::new(&Arc::new(Document::load_with(path, &[(path.into(), config.to_vec())].into()).ok()?));
    for (key, value) in settings.lines().filter_map(|line| line.split_once('=')) {
        draft.set(&key.replace('*', "x").into(), parse_value(value).unwrap_or_else(|_| value.into()));
    }
    Some(draft.document().rewrites().ok()?.pop()?.bytes)
}

/// What `--repair` would choose.
fn repairs(install: &Install) -> Plan {
    let (mut plan, mut staged) = (Plan::stamped(install), None::<Install>);
    for _ in 0..MOST_PASSES {
        let before = plan.len();
        for check in checks::config::CHECKS {
            let findings = (check.run)(staged.as_ref().unwrap_or(install)).unwrap_or_default();
            let mut chosen = Vec::new();
            for repair in findings.into_iter().filter_map(|finding| finding.repair) {
                let is_new = !chosen.iter().any(|known| Arc::ptr_eq(known, &repair));
                if is_new && matches!(repair.class, Class::Safe | Class::Recommended) {
                    chosen.push(repair.clone());
                    plan.add(repair);
                }
            }
            if !chosen.is_empty() {
                staged = Some(staged.as_ref().unwrap_or(install).with_config(plan.config().clone()));
            }
        }
        if plan.len() == before {
            return plan;
        }
    }
    panic!("the repairs never end: {:#?}", plan.units().last().and_then(|unit| unit.repairs.last()));
}
