//! Telling this install's service from those of other profiles, users and eras.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Scope, Service, Status, Unreachable, names_product, supervisor};
use crate::Install;
use crate::files;
use crate::paths::{LEGACY_STATE_DIRS, Paths, Profile, STATE_DIR};
use crate::secrets::{Known, is_secret_name};

/// Every gateway service in sight; the likeliest to be this install's comes first.
pub fn all(install: &Install) -> Vec<Arc<Service>> {
    struct All(Vec<Arc<Service>>);
    let read = || All(gateways(&install.paths, install.options.deep).into_iter().map(Arc::new).collect());
    install.memo(read).0.clone()
}

/// The service that runs this install's gateway. Only files are read.
pub fn of(install: &Install) -> Option<Arc<Service>> {
    struct Own(Option<Arc<Service>>);
    install.memo(|| Own(all(install).into_iter().find(|service| service.runs(&install.paths)))).0.clone()
}

/// [`of`], for those who have no `Install` yet.
pub fn installed(paths: &Paths) -> Option<Service> {
    gateways(paths, false).into_iter().find(|service| service.runs(paths))
}

/// What the supervisor says of this install's service; `None` without a service or a supervisor.
pub fn status(install: &Install) -> Option<Result<Status, Unreachable>> {
    struct Asked(Option<Result<Status, Unreachable>>);
    let ask = || of(install).filter(|service| service.handle.supervisor.is_present()).map(|own| own.handle.status());
    install.memo(|| Asked(ask())).0.clone()
}

/// The secrets in the services' environments and commands, overridden ones too.
pub fn secrets(install: &Install) -> Known {
    let mut known = Known::default();
    for service in all(install) {
        // Installers set names and versions that look as opaque as a key does.
        let is_stock = |name: &str| names_product(name) && !is_secret_name(name);
        for variable in service.variables.iter().filter(|variable| !is_stock(&variable.name)) {
            known.add_variable(&variable.name, &variable.value);
        }
        for (_, value) in ["--token", "--password"].into_iter().filter_map(|name| service.option(name)) {
            known.add(value);
        }
    }
    known
}

fn gateways(paths: &Paths, deep: bool) -> Vec<Service> {
    let supervisor = supervisor();
    let standard = supervisor.standard(paths).name;
    let mut services = supervisor.find(paths, deep);
    services.retain(|service| service.name() == standard || service.is_gateway());
    services.sort_by_key(|service| (service.name() != standard, service.handle.scope));
    services
}

/// The definitions in a folder that are worth reading.
pub(super) fn candidates(folder: &Path, extension: &str, deep: bool) -> Vec<(String, PathBuf)> {
    let mentions_product = |path: &Path| {
        files::read(path, super::parts::SIZE_LIMIT).is_ok_and(|bytes| names_product(&String::from_utf8_lossy(&bytes)))
    };
    let paths = files::list(folder).unwrap_or_default().into_iter();
    paths
        .filter(|path| path.extension().is_some_and(|found| found == extension))
        .filter_map(|path| Some((path.file_name()?.to_str()?.to_owned(), path)))
        // A link to /dev/null is a service that was switched off on purpose.
        .filter(|(name, path)| (names_product(name) || deep && mentions_product(path)) && path.is_file())
        .collect()
}

impl Service {
    fn is_gateway(&self) -> bool {
        let is_named_gateway =
            ["-gateway.service", ".gateway", " Gateway"].iter().any(|end| self.name().ends_with(end));
        self.starts_gateway() || is_named_gateway && names_product(self.name())
    }

    /// Whether it dates from when the product was called Clawdbot or Moltbot.
    pub fn is_legacy(&self) -> bool {
        let name = self.name().to_lowercase();
        !name.contains("openclaw") && names_product(&name)
    }

    /// The profile that it runs, by its command, its environment or its name.
    pub fn profile(&self) -> Option<&str> {
        (self.option("--profile").map(|(_, name)| name))
            .or_else(|| self.command.iter().any(|word| word.value == "--dev").then_some("dev"))
            .or_else(|| self.product_variable("PROFILE").map(|variable| variable.value.as_str()))
            .or_else(|| self.handle.supervisor.profile(self.name()))
            .filter(|name| !name.eq_ignore_ascii_case("default"))
    }

    fn runs(&self, paths: &Paths) -> bool {
        !self.is_legacy() && self.serves(paths)
    }

    /// Whether its gateway reads the config at `paths`. No other service may be changed to suit that config.
    pub fn serves(&self, paths: &Paths) -> bool {
        let Some(user_home) = self.user_home(paths) else { return false };
        let home = self.variable("OPENCLAW_HOME").map_or(user_home, |variable| PathBuf::from(&variable.value));
        let theirs = Paths::in_home(&home);
        let named = |name| self.product_variable(name).map(|variable| theirs.expand(&variable.value));
        let ours = |path: &Path| files::resolve(path) == files::resolve(paths.config.parent().unwrap_or(&paths.state));
        let by_profile = || match self.profile() {
            Some(name) => ours(&home.join(format!("{STATE_DIR}-{name}"))),
            None => LEGACY_STATE_DIRS.iter().chain(&[STATE_DIR]).any(|name| ours(&home.join(name))),
        };
        let by_variables = match (named("CONFIG_PATH"), named("STATE_DIR")) {
            (Some(config), _) => files::resolve(&config) == files::resolve(&paths.config),
            (None, Some(state)) => ours(&state),
            (None, None) => by_profile(),
        };
        // A legacy service names the folder that the install has since moved out of.
        by_variables
            || self.is_legacy() && self.profile() == paths.profile.as_ref().map(Profile::as_str) && by_profile()
    }

    fn user_home(&self, paths: &Paths) -> Option<PathBuf> {
        match self.handle.scope {
            Scope::User => Some(paths.user_home.clone()),
            Scope::System => {
                self.variable("HOME").map(|home| PathBuf::from(&home.value)).or_else(|| self.account_home())
            }
        }
    }

    /// The home of the account that a system service runs as.
    pub(super) fn account_home(&self) -> Option<PathBuf> {
        let account = self.setting("Service.User").or_else(|| self.setting("UserName"));
        home_of(account.map_or("root", |setting| &setting.value))
    }
}

#[cfg(unix)]
fn home_of(account: &str) -> Option<PathBuf> {
    use nix::unistd::{Uid, User};
    let user = account.parse().map_or_else(|_| User::from_name(account), |uid| User::from_uid(Uid::from_raw(uid)));
    Some(user.ok()??.dir)
}

#[cfg(not(unix))]
fn home_of(_account: &str) -> Option<PathBuf> {
    None
}
