use openclaw::Install;
use openclaw::process::quote;

use crate::{Check, Finding, Outcome, Skip};

pub const CHECK: Check = Check {
    id: "install/source",
    what: "A source checkout of OpenClaw has its dependencies, installed by pnpm, with tsx among them.",
    why: "It is a pnpm workspace. npm lays the packages out differently, and the build and the plugins then fail in odd ways.",
    repair: "None. The hint has the command.",
    run,
};

fn run(install: &Install) -> Outcome {
    let root = &super::package(install)?.root;
    let has = |path: &str| root.join(path).exists();
    // Published packages carry the workspace file too, but not the sources.
    if !has("pnpm-workspace.yaml") || !has("src/entry.ts") {
        return Err(Skip::NotApplicable("OpenClaw is not run from its source"));
    }
    let by_pnpm = has("node_modules/.pnpm") || has("node_modules/.modules.yaml");
    let problems = [
        (!has("node_modules"), "the checkout's dependencies are not installed"),
        (has("node_modules") && !by_pnpm, "the checkout's node_modules was not installed by pnpm"),
        (has("package-lock.json"), "the checkout has a package-lock.json, left by npm; delete it"),
        (
            has("node_modules") && !has("node_modules/.bin/tsx"),
            "tsx, which runs the sources, is missing from the checkout",
        ),
    ];
    let finding =
        |(_, message)| Finding::warning(message).in_file(root).hint(format!("run `pnpm install` in {}", quote(root)));
    Ok(problems.into_iter().filter(|(is_so, _)| *is_so).map(finding).collect())
}
