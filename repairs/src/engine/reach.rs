//! Root working in a user's home. That user controls the links and the journal there, so neither may steer root elsewhere.

use std::path::Path;

use openclaw::access::Owner;
use openclaw::files;
use openclaw::paths::Paths;

use super::Error;
use super::step::{Entry, Step};

/// The user whose install root is working on, if that is what is going on.
#[derive(Debug, Clone, Copy)]
pub struct Reach(pub Option<Owner>);

impl Reach {
    pub fn new(paths: &Paths) -> Self {
        let mut owners = [&paths.home, &paths.state].into_iter().filter_map(|folder| Owner::nearest(folder));
        Self(owners.find(|owner| !owner.is_root()).filter(|_| Owner::current().is_root()))
    }

    /// Refuses a path that a link in one of the user's folders leads to a file that is not theirs.
    pub fn through_links(self, path: &Path) -> Result<(), Error> {
        let planted = |part: &Path| part.is_symlink() && part.parent().is_some_and(|folder| self.owns(folder));
        let is_astray = self.0.is_some() && path.ancestors().any(planted) && !self.owns(path);
        if is_astray { Err(Error::NotTheirs(files::resolve(path))) } else { Ok(()) }
    }

    /// Refuses a step, read from a journal, that the user could not have undone alone.
    pub fn recorded(self, step: &Step) -> Result<(), Error> {
        let Some(user) = self.0 else { return Ok(()) };
        let in_their_folder = |path: &Path| path.parent().is_some_and(|folder| self.owns(folder));
        let allowed = |path: &Path| match step {
            Step::Chmod { before, .. } => {
                self.owns(path) || (in_their_folder(path) && !path.is_symlink() && before & 0o7000 == 0)
            }
            // Their bytes must not become another's set-user-id program.
            Step::Replace { before: Entry::File { access, .. }, .. } => {
                in_their_folder(path) && (access.owner == user || access.mode & 0o7000 == 0)
            }
            _ => in_their_folder(path),
        };
        step.paths()
            .into_iter()
            .find(|path| !allowed(path))
            .map_or(Ok(()), |path| Err(Error::NotTheirs(path.to_owned())))
    }

    fn owns(self, path: &Path) -> bool {
        Owner::nearest(path).map(|owner| owner.uid) == self.0.map(|user| user.uid)
    }
}
