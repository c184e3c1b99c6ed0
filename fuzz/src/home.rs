//! The scratch home, which is all that a target sees of the machine.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, fs};

use openclaw::paths::Paths;
use openclaw::release::{Requested, Version};
use openclaw::{Install, Options, files};
use repairs::{Action, Content, Plan, Write};

/// With nothing on PATH, no program is found and none is started.
static ROOT: LazyLock<PathBuf> = LazyLock::new(|| {
    let root = files::resolve(&tempfile::tempdir().unwrap().keep());
    let home = root.join("home");
    // SAFETY: libFuzzer calls a target on one thread, and this comes before anything that starts another.
    unsafe {
        env::vars_os().for_each(|(name, _)| env::remove_var(name));
        ["HOME", "PATH", "SYSTEMD_UNIT_PATH"].iter().for_each(|name| env::set_var(name, &home));
    }
    fs::create_dir(&home).unwrap();
    env::set_current_dir(&home).unwrap();
    home
});

pub struct Home {
    pub paths: Paths,
}

impl Home {
    /// Empties the home, and puts these files into it. One without bytes is left out.
    pub fn with<'a>(contents: impl IntoIterator<Item = (&'a str, &'a [u8])>) -> Self {
        for path in files::list(&ROOT).unwrap() {
            fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path)).unwrap();
        }
        let home = Self { paths: Paths::in_home(&ROOT) };
        contents.into_iter().filter(|(_, bytes)| !bytes.is_empty()).for_each(|(path, bytes)| home.write(path, bytes));
        home
    }

    pub fn write(&self, path: impl AsRef<Path>, bytes: &[u8]) {
        let path = openclaw::paths::absolute(path.as_ref());
        assert!(path.starts_with(&*ROOT), "{} is outside the home", path.display());
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    pub fn install(&self, release: Option<Version>) -> Install {
        Install::open(self.paths.clone(), Options { release: release.map(Requested), ..Options::default() })
    }

    /// Makes the writes among `actions`, without the engine's journal and syncs.
    pub fn apply(&self, actions: &[Action]) {
        for action in actions {
            let Action::Write(Write { path, content, .. }) = action else { continue };
            match content {
                Content::Text(bytes) | Content::Opaque(bytes) => self.write(path, bytes),
                Content::CopyOf(source) => self.write(path, &fs::read(source).unwrap()),
                Content::Produced(_) => {}
            }
        }
    }

    /// Every unit of a plan must come down to writes that read back.
    pub fn apply_plan(&self, plan: &Plan) {
        plan.units().into_iter().for_each(|unit| self.apply(&unit.actions.unwrap()));
    }
}
