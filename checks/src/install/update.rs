use std::time::Duration;

use openclaw::Install;
use repairs::{Action, Class, Repair};

use super::step;
use crate::{Check, Finding, Outcome, Skip};

pub const CHECK: Check = Check {
    id: "install/update",
    what: "Offers to update an OpenClaw that is a git checkout. Only at a prompt, and nothing is fetched before you agree.",
    why: "A fault may be fixed upstream already.",
    repair: "Fetches, rebases onto the upstream branch, installs the dependencies and builds. A checkout with uncommitted changes \
             is left alone. If a step fails, or on undo, it goes back to the commit that it was on and builds that.",
    run,
};

/// A checkout that has all that was fetched this recently is taken to be up to date.
const RECENT: Duration = Duration::from_secs(60 * 60);

fn run(install: &Install) -> Outcome {
    let package = super::package(install)?;
    if !package.is_checkout() || !install.options.attended {
        return Err(Skip::NotApplicable("only a git checkout is updated, and only at a prompt"));
    }
    let root = &package.root;
    let git = |args: &[&str]| step(root, "git", args);
    let ask = |args: &[&str]| {
        git(args).env("GIT_OPTIONAL_LOCKS", "0").within(Duration::from_secs(5)).run().map(|said| said.trim().to_owned())
    };
    let finding = Finding::info("OpenClaw is a git checkout, and may have updates").in_file(root);
    let (Ok(commit), Ok(upstream)) = (ask(&["rev-parse", "HEAD"]), ask(&["rev-parse", "--abbrev-ref", "@{upstream}"]))
    else {
        return Err(Skip::NotApplicable("the checkout follows no branch"));
    };
    let fetched = root.join(".git/FETCH_HEAD").metadata().and_then(|file| file.modified()).ok();
    let is_news = fetched.and_then(|time| time.elapsed().ok()).is_some_and(|age| age < RECENT);
    if is_news && ask(&["merge-base", "--is-ancestor", &upstream, "HEAD"]).is_ok() {
        return Ok(Vec::new());
    }
    if !ask(&["status", "--porcelain", "--untracked-files=no"]).map_err(Skip::failed)?.is_empty() {
        return Ok(vec![finding.hint("commit or stash your changes to be offered an update")]);
    }
    let build = || [["install"], ["build"], ["ui:build"]].into_iter().map(|args| step(root, "pnpm", &args));
    let fetch = Action::run(git(&["fetch", "--prune"]).env("GIT_TERMINAL_PROMPT", "0"), None);
    let rebase = {
        let (rebase, abort) = (git(&["rebase", &upstream]), git(&["rebase", "--abort"]));
        // A rebase that meets a conflict stops halfway, and must not be left so.
        Action::task(format!("run git rebase {upstream}"), move || {
            Ok(rebase.run().inspect_err(|_| _ = abort.run()).map(|_| Vec::new())?)
        })
    };
    let back = [git(&["reset", "--keep", &commit])].into_iter().chain(build()).rev();
    let actions = [fetch, rebase]
        .into_iter()
        .chain(back.map(|inverse| Action::Run { command: None, inverse: Some(inverse) }))
        .chain(build().map(|command| Action::run(command, None)));
    Ok(vec![finding.repair(Repair::new(
        Class::Attended,
        format!("Update OpenClaw from {upstream} and build it"),
        actions,
    ))])
}
