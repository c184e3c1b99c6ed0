//! Each host is a scratch home, reached by Ansible's local connection.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use super::{HOST_CHECKS, recipe};
use crate::peer::Peer;
use crate::support::{BINARY, Home, Ran, Tree};

/// What such hosts are named after, how many there are, and the home of each.
type Kind = (&'static str, usize, fn() -> Home);

struct Fleet {
    control: Home,
    hosts: Vec<(String, Home)>,
}

impl Fleet {
    fn new(kinds: &[Kind]) -> Self {
        let hosts =
            kinds.iter().flat_map(|(kind, count, home)| (0..*count).map(move |n| (format!("{kind}{n}"), home())));
        Self { control: Home::new(), hosts: hosts.collect() }
    }

    fn play(&self, flags: &str, variables: Value) -> Ran {
        let ansible = Peer::named("ansible-playbook");
        let host = |(name, home): &(String, Home)| {
            (name.clone(), json!({ "clawdoctor_environment": { "HOME": home.root(), "PATH": home.path("bin") } }))
        };
        let inventory = json!({ "openclaw": {
            "hosts": Map::from_iter(self.hosts.iter().map(host)),
            "vars": {
                "ansible_connection": "local",
                "ansible_pipelining": true,
                "ansible_python_interpreter": ansible.folder().join("bin/python"),
                "clawdoctor_path": BINARY,
                "clawdoctor_args": ["--release", "2026.2.12", "--skip", HOST_CHECKS],
            },
        }});
        self.control.write("inventory.json", inventory.to_string());
        let mut play = ansible.jail(&self.control, ansible.launcher());
        play.env("ANSIBLE_REMOTE_TMP", self.control.path("remote")).env("TMPDIR", self.control.mkdir("tmp"));
        play.arg(recipe("ansible/site.yml")).args(["-i", "inventory.json", "-e", &variables.to_string()]);
        Ran::from(play.args(flags.split_whitespace()))
    }

    fn trees(&self) -> Vec<Tree> {
        self.hosts.iter().map(|(_, home)| home.tree()).collect()
    }

    fn changed_since(&self, before: &[Tree]) -> BTreeSet<String> {
        let hosts = self.hosts.iter().zip(before);
        hosts.filter(|((_, home), before)| home.tree() != **before).map(|((name, _), _)| name.clone()).collect()
    }

    fn named(&self, kinds: &[&str]) -> BTreeSet<String> {
        let names = self.hosts.iter().map(|(name, _)| name.clone());
        names.filter(|name| kinds.iter().any(|kind| name.starts_with(kind))).collect()
    }
}

/// The hosts whose count of `changed` or `failed` in the recap is not zero.
fn recap(play: &Ran, count: &str) -> BTreeSet<String> {
    let (_, recap) = play.stdout.split_once("PLAY RECAP").unwrap_or_else(|| panic!("{play:?}"));
    let hosts = recap.lines().filter(|line| line.contains(" ok=") && !line.contains(&format!(" {count}=0")));
    hosts.map(|line| line.split_whitespace().next().unwrap().to_owned()).collect()
}

fn old() -> Home {
    Home::from_fixture("old-home")
}

fn healthy() -> Home {
    Home::from_fixture("healthy")
}

fn open() -> Home {
    let home = healthy();
    home.chmod(".openclaw", 0o755);
    home
}

fn broken() -> Home {
    Home::with_config("{ gateway: [ }")
}

#[test]
#[ignore = "needs the real programs"]
fn check_mode_foretells_the_hosts_that_change_and_a_second_play_changes_none() {
    let fleet = Fleet::new(&[("old", 8, old), ("healthy", 8, healthy), ("open", 4, open), ("broken", 4, broken)]);
    let (before, repairable, broken) = (fleet.trees(), fleet.named(&["old", "open"]), fleet.named(&["broken"]));

    let preview = fleet.play("--check --diff", json!({})).says("allowFrom").never_says("made-up-gateway-token");
    assert_eq!((recap(&preview, "changed"), recap(&preview, "failed")), (repairable.clone(), broken.clone()));
    assert_eq!(fleet.changed_since(&before), BTreeSet::new());

    let repair = fleet.play("", json!({})).exits(2);
    assert_eq!((recap(&repair, "changed"), recap(&repair, "failed")), (repairable.clone(), broken));
    assert_eq!(fleet.changed_since(&before), repairable);

    let repaired = fleet.trees();
    let again = fleet.play("", json!({ "clawdoctor_fail_on_error": false })).exits(0);
    assert_eq!((recap(&again, "changed"), fleet.changed_since(&repaired)), Default::default());
}

#[test]
#[ignore = "needs the real programs"]
fn the_policy_bounds_what_is_repaired() {
    let fleet = Fleet::new(&[("old", 1, old), ("open", 1, open)]);
    let before = fleet.trees();

    let report = fleet.play("--check", json!({ "clawdoctor_policy": "report" }));
    assert_eq!((recap(&report, "changed"), recap(&report, "failed")), (BTreeSet::new(), fleet.named(&["old"])));

    let safe = fleet.play("", json!({ "clawdoctor_policy": "safe" })).exits(0);
    assert_eq!([recap(&safe, "changed"), fleet.changed_since(&before)], [fleet.named(&["old"]), fleet.named(&["old"])]);

    let unusable = json!({ "clawdoctor_args": ["--only", "no-such-check"], "clawdoctor_fail_on_error": false });
    fleet.play("", unusable).exits(2).says("no-such-check");
}

#[test]
#[ignore = "needs the real programs"]
fn it_installs_the_binary_and_previews_before_it_has() {
    let fleet = Fleet::new(&[("old", 1, old)]);
    let path = fleet.control.mkdir("bin").join("clawdoctor");
    let variables = json!({ "clawdoctor_binary": BINARY, "clawdoctor_path": path });

    fleet.play("--check --diff", variables.clone()).exits(0).says("allowFrom");
    assert!(!path.exists());
    assert_eq!(fleet.control.path("tmp").read_dir().unwrap().count(), 0);

    fleet.play("", variables).exits(0).says("changed=2");
}

#[test]
#[ignore = "needs the real programs"]
fn it_runs_as_the_account_that_it_is_given() {
    let fleet = Fleet::new(&[("old", 1, old)]);
    fleet.control.stand_in("sudo", r#"echo "$@" >>~/became; eval "command=\${$#}"; exec sh -c "$command""#);
    fleet.play("", json!({ "clawdoctor_user": "nobody" })).exits(0);
    assert_eq!(fleet.control.read("became").matches("-u nobody").count(), 1);
}
