use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use openclaw::paths::Paths;
use openclaw::{Install, Options, files};

use super::lock::Lock;
use super::recover::recover_under;
use super::{Error, Run, Undo};
use crate::{Action, Class, Content, Plan, Repair, Replaces};

fn apply(home: &Path, actions: Vec<Action>) -> Result<(), std::sync::Arc<Error>> {
    let install = Install::open(Paths::in_home(home), Options::default());
    let mut plan = Plan::new(&install);
    plan.add(Repair::new(Class::Safe, "test", actions).shared());
    let mut run = Run::begin(&install.paths, "test", &plan).unwrap();
    let result = run.apply(&plan, |_| {}).remove(0).result;
    run.finish();
    result
}

#[test]
fn follows_a_link_that_takes_a_folders_place_in_the_same_run() {
    let home = tempfile::tempdir().unwrap();
    let path = |name| home.path().join(name);
    let write = |name| Action::write(path(name), Content::text(name), Replaces::Nothing);
    let actions = vec![
        write("old/first"),
        Action::Move { from: path("old"), to: path("new") },
        write("old/second"),
        Action::Move { from: path("old"), to: path("other") },
        Action::Symlink { path: path("old"), target: "new".into() },
        write("old/third"),
        Action::Remove { path: path("old"), was: Replaces::Anything },
        write("old/fourth"),
    ];
    apply(home.path(), actions).unwrap();
    assert_eq!(files::list(&path("new")).unwrap(), ["new/first", "new/third"].map(path));
    assert_eq!(files::list(&path("other")).unwrap(), [path("other/second")]);
    assert_eq!(files::list(&path("old")).unwrap(), [path("old/fourth")]);

    let paths = Paths::in_home(home.path());
    Undo::find(&paths, None).unwrap().apply(&paths, false).unwrap();
    assert_eq!(files::list(home.path()).unwrap(), [paths.state]);
}

#[test]
fn keeps_a_file_that_is_saved_while_its_replacement_is_made() {
    let home = tempfile::tempdir().unwrap();
    let path = home.path().join("notes");
    fs::write(&path, "old").unwrap();
    let meanwhile = path.clone();
    let content = Content::produced(move |_, _| Ok(fs::write(&meanwhile, "theirs")?));
    let error = apply(home.path(), vec![Action::write(&path, content, Replaces::Anything)]).unwrap_err();
    assert!(matches!(*error, Error::Changed(_)));
    assert_eq!(fs::read(&path).unwrap(), b"theirs");
    assert_eq!(files::list(home.path()).unwrap(), [home.path().join(".openclaw"), path]);
}

#[test]
fn recovery_leaves_a_database_that_was_used_after_the_kill() {
    for (log, left) in [("", "old"), ("rows", "new")] {
        let home = tempfile::tempdir().unwrap();
        let database = home.path().join("state.db");
        fs::write(&database, "old").unwrap();
        let write = Action::write(&database, Content::text("new"), Replaces::Anything);
        let killed = || apply(home.path(), vec![write, Action::task("die", || panic!())]);
        catch_unwind(AssertUnwindSafe(killed)).unwrap_err();

        fs::write(home.path().join("state.db-wal"), log).unwrap();
        let paths = Paths::in_home(home.path());
        assert_eq!(recover_under(&paths, &Lock::take(&paths, Lock::PATIENCE).unwrap()).unwrap().len(), 1);
        assert_eq!(fs::read_to_string(&database).unwrap(), left);
    }
}
