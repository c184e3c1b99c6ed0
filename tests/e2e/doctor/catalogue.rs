use std::fmt::Write;

use crate::support::{Home, assert_current};

#[test]
fn every_check_explains_itself_and_is_in_the_manual() {
    let mut page = "# Checks\n\nGenerated from the registry; `clawdoctor explain ID` prints the same. An id or a family can be given to\n\
                    `--only` and `--skip`.\n"
        .to_owned();
    for check in Home::new().run("checks --json").exits(0).json()["checks"].as_array().unwrap() {
        let [id, what, why, repair] = ["id", "what", "why", "repair"].map(|field| check[field].as_str().unwrap());
        assert!([what, why, repair].iter().all(|text| text.ends_with('.')), "{id}");
        write!(page, "\n## `{id}`\n\n{what} {why}\n\nRepair: {repair}\n").unwrap();
    }
    assert_current("docs/checks.md", &page);
}

#[test]
fn every_example_in_the_help_is_a_command_that_we_take() {
    let home = Home::new();
    for command in ["", "undo", "upgrade-check", "migrate", "export", "gateway"] {
        let help = home.run(&format!("{command} --help")).exits(0).says("Examples:").stdout;
        for example in help.lines().filter_map(|line| line.strip_prefix("  clawdoctor ")) {
            let words = example.split_once("  ").unwrap().0;
            home.run(words).never_says("For more information, try '--help'");
        }
    }
}

#[test]
fn explain_takes_a_check_or_a_family_and_refuses_a_typo() {
    let home = Home::new();
    home.run("explain state/permissions").exits(0).says("chmod 700").never_says("state/directory");
    home.run("explain state").exits(0).says("state/directory");
    home.run("explain state/permission").exits(2).says("there is no check");
    assert_eq!(home.run("--json --only confg").exits(2).json()["ok"], false);
}
