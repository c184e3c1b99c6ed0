//! The catalogue as a whole: what holds for every row, every release and every mix of configs.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use openclaw::config::{Document, Draft, KeyPath, Parked};
use openclaw::release::{Pack, Version};
use openclaw::schema::{Fault, Schema};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use repairs::migrations::{self, Context, Kind, Step};
use serde_json::{Value, json};

use super::cases::{Case, holds, leaves};

fn document(text: impl Into<Vec<u8>>) -> Arc<Document> {
    let path = Path::new("/nowhere/openclaw.json");
    Arc::new(Document::load_with(path, &HashMap::from([(path.to_owned(), text.into())])).unwrap())
}

fn text(edited: &Document) -> String {
    let rewritten = edited.rewrites().unwrap().pop().map(|rewrite| rewrite.bytes);
    String::from_utf8(rewritten.or_else(|| edited.main().bytes.clone()).unwrap()).unwrap()
}

struct Run {
    config: Arc<Document>,
    steps: Vec<Step>,
    parked: Vec<Parked>,
}

fn run(config: Arc<Document>, target: Version) -> Run {
    let context = Context { target, whatsapp_is_linked: &|| false };
    let mut run = Run { config, steps: Vec::new(), parked: Vec::new() };
    for kind in [Kind::Key, Kind::Value, Kind::Model] {
        let migrated = migrations::migrate(&run.config, kind, &context);
        run.config = migrated.draft.document().clone();
        run.parked.extend_from_slice(migrated.draft.parked());
        run.steps.extend(migrated.steps);
    }
    run
}

fn run_case(case: &Case, target: Version) -> Run {
    run(document(case.file["before"].to_string()), target)
}

#[test]
fn every_row_has_a_case() {
    let steps: Vec<Step> =
        Case::all().iter().flat_map(|case| run_case(case, case.release().parse().unwrap()).steps).collect();
    let unused: Vec<_> =
        migrations::all().filter(|row| !steps.iter().any(|step| std::ptr::eq(step.migration, *row))).collect();
    assert!(unused.is_empty(), "{unused:#?}");
}

#[test]
fn every_later_release_accepts_each_case() {
    let mut complaints = Vec::new();
    for case in Case::all() {
        for pack in Pack::all().iter().filter(|pack| pack.version >= case.release().parse().unwrap()) {
            let problems = Schema::of(pack.version).validate(run_case(&case, pack.version).config.value());
            // Which plugins a release bundles is not for a migration to change.
            let problems = problems.into_iter().filter(|problem| problem.fault != Fault::Dangling);
            complaints.extend(
                problems
                    .map(|problem| format!("{} on {}: {} {:?}", case.name, pack.version, problem.path, problem.fault)),
            );
        }
    }
    assert!(complaints.is_empty(), "{}", complaints.join("\n"));
}

/// Some of `source`'s settings laid over `mix`, and now and then one of the wrong type.
fn stir(mix: &mut Value, source: &Value, dice: &mut impl Iterator<Item = u8>) {
    for (key, value) in source.as_object().into_iter().flatten() {
        match dice.next().unwrap() {
            0..48 => {}
            48..54 => {
                mix[key] = [json!(null), json!("${SOME_NAME}"), json!([7]), json!({}), json!([]), json!(false)]
                    [usize::from(dice.next().unwrap()) % 6]
                    .clone()
            }
            _ if value.is_object() => {
                if !mix[key].is_object() {
                    mix[key] = json!({});
                }
                stir(&mut mix[key], value, dice);
            }
            _ => mix[key] = value.clone(),
        }
    }
}

/// JSON with a numbered comment on every line.
fn commented(config: &Value) -> (String, Vec<String>) {
    let lines: Vec<String> = format!("{config:#}").lines().map(str::to_owned).collect();
    let comments: Vec<String> = (0..lines.len()).map(|number| format!("// note {number}.")).collect();
    (lines.iter().zip(&comments).map(|(line, comment)| format!("{line} {comment}\n")).collect(), comments)
}

fn parked_file(parked: &[Parked]) -> Arc<Document> {
    let mut file = Draft::new(&document("{\n}"));
    parked.iter().enumerate().for_each(|(number, value)| file.adopt(&KeyPath::from("parked").index(number), value));
    file.document().clone()
}

proptest! {
    #![proptest_config(Config { cases: 256, rng_seed: RngSeed::Fixed(2026), failure_persistence: None, max_shrink_iters: 200, ..Config::default() })]

    #[test]
    fn migrating_loses_nothing_and_twice_is_once(
        sources in prop::collection::vec((any::<prop::sample::Index>(), prop::sample::select(&["before", "before", "after"][..])), 1..4),
        dice in prop::collection::vec(any::<u8>(), 64..256),
        target in prop_oneof![Just(openclaw::release::latest()), prop::sample::select(Pack::all()).prop_map(|pack| pack.version)],
    ) {
        static CASES: std::sync::LazyLock<Vec<Case>> = std::sync::LazyLock::new(Case::all);
        let (mut mix, mut dice) = (json!({}), dice.into_iter().cycle());
        sources.iter().for_each(|(case, side)| stir(&mut mix, &case.get(&CASES).file[side], &mut dice));
        let (before, comments) = commented(&mix);

        let once = run(document(before), target);
        let (after, parked) = (text(&once.config), parked_file(&once.parked));
        for (path, value) in leaves(&mix) {
            prop_assert!(holds(once.config.value(), value) || holds(parked.value(), value), "{path} is lost from {mix}");
        }
        let kept = after.clone() + &text(&parked);
        for comment in comments {
            prop_assert_eq!(kept.matches(&comment).count(), 1, "{} of {}", comment, mix);
        }
        let twice = run(document(after.clone()), target);
        prop_assert!(text(&twice.config) == after, "{:?} in {mix}", twice.steps.iter().map(|step| &step.message).collect::<Vec<_>>());
    }
}
