//! What installers put into a definition, and what in one is its user's own.

use std::path::{Path, PathBuf};

use openclaw::config::KeyPath;
use openclaw::paths::STATE_DIR;
use openclaw::service::{self, Handle, Kind, Service, Syntax};
use openclaw::{Install, env, secrets};
use service_templates::systemd;

use super::fresh::text;

/// What installers set, after `OPENCLAW_` or an earlier name. Every other variable is the user's.
const STOCK_SUFFIXES: [&str; 12] = [
    "GATEWAY_PORT",
    "GATEWAY_TOKEN",
    "PROFILE",
    "STATE_DIR",
    "CONFIG_PATH",
    "SYSTEMD_UNIT",
    "LAUNCHD_LABEL",
    "WINDOWS_TASK_NAME",
    "WINDOWS_TASK_HIDDEN_LAUNCHER",
    "SERVICE_MARKER",
    "SERVICE_KIND",
    "SERVICE_VERSION",
];

/// The gateway reads its token from the config, so the definition holds none that could go stale.
pub(super) fn environment(install: &Install, handle: &Handle, node: &Path, port: u16) -> Vec<(String, String)> {
    let (paths, kind) = (&install.paths, handle.supervisor.kind());
    let is_moved = paths.state != paths.home.join(STATE_DIR);
    let name_variable = match kind {
        Kind::Systemd => "OPENCLAW_SYSTEMD_UNIT",
        Kind::Launchd => "OPENCLAW_LAUNCHD_LABEL",
        Kind::Schtasks => "OPENCLAW_WINDOWS_TASK_NAME",
    };
    let variables = [
        ("HOME", Some(text(&paths.user_home))),
        ("PATH", (kind != Kind::Schtasks).then(|| search_path(install, kind, node.parent()))),
        ("OPENCLAW_HOME", (paths.home != paths.user_home).then(|| text(&paths.home))),
        ("OPENCLAW_PROFILE", paths.profile.as_ref().map(|profile| profile.as_str().to_owned())),
        ("OPENCLAW_STATE_DIR", is_moved.then(|| text(&paths.state))),
        ("OPENCLAW_CONFIG_PATH", (paths.config.parent() != Some(&paths.state)).then(|| text(&paths.config))),
        ("OPENCLAW_GATEWAY_PORT", Some(port.to_string())),
        (name_variable, Some(handle.name.clone())),
        ("OPENCLAW_SERVICE_MARKER", Some("openclaw".to_owned())),
        ("OPENCLAW_SERVICE_KIND", Some("gateway".to_owned())),
    ];
    variables.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))).collect()
}

/// The PATH of a fresh definition.
pub fn search_path(install: &Install, kind: Kind, node_folder: Option<&Path>) -> String {
    let home = &install.paths.user_home;
    let (system, own): (&[&str], &[&str]) = match kind {
        Kind::Launchd => (
            &["/opt/homebrew/bin", "/opt/homebrew/sbin", "/usr/local/bin", "/usr/bin", "/bin", "/usr/sbin", "/sbin"],
            &[],
        ),
        _ => (&["/usr/local/bin", "/usr/bin", "/bin"], &[".local/bin", ".npm-global/bin", "bin"]),
    };
    let managers = [
        ".nvm/current/bin",
        ".fnm/current/bin",
        ".volta/bin",
        ".asdf/shims",
        ".local/share/pnpm",
        ".bun/bin",
        ".nix-profile/bin",
    ];
    let managers =
        managers.map(|folder| home.join(folder)).into_iter().filter(|folder| kind != Kind::Launchd && folder.is_dir());
    let node_folder =
        node_folder.map(Path::to_owned).filter(|folder| system.iter().all(|known| folder != Path::new(known)));
    let folders = node_folder
        .into_iter()
        .chain(system.iter().map(PathBuf::from))
        .chain(own.iter().map(|folder| home.join(folder)));
    folders.chain(managers).map(|folder| text(&folder)).collect::<Vec<_>>().join(":")
}

fn is_stock_variable(name: &str) -> bool {
    let suffix =
        service::PRODUCTS.iter().find_map(|product| name.strip_prefix(&format!("{}_", product.to_uppercase())));
    ["HOME", "PATH", "TMPDIR", "OPENCLAW_HOME"].contains(&name)
        || suffix.is_some_and(|suffix| STOCK_SUFFIXES.contains(&suffix))
}

/// The variables and `EnvironmentFile=` values that a new definition takes over from an earlier one.
pub(super) fn inheritance(install: &Install, earlier: &Service) -> (Vec<(String, String)>, Vec<String>) {
    let written = install.config().map(|config| KeyPath::strings(config.value())).unwrap_or_default();
    let is_referenced =
        |name: &str| written.iter().any(|(_, text)| *text == name || env::references(text).any(|found| found == name));
    let is_wanted = |name: &str| match name.ends_with("_GATEWAY_TOKEN") {
        _ if is_referenced(name) => true,
        true => install.setting("gateway.auth.token").is_none(),
        false => !is_stock_variable(name) && (earlier.is_legacy() || secrets::is_secret_name(name)),
    };
    // Drop-ins outlive a replacement, but not a change of name.
    let goes_away = |file: &Path| earlier.is_legacy() || file == earlier.file();
    let wanted = || earlier.variables.iter().filter(|variable| is_wanted(&variable.name));
    let inline = wanted().filter(|variable| match variable.syntax {
        Syntax::EnvironmentFile => false,
        Syntax::Unit => goes_away(variable.place.file()),
        _ => true,
    });
    let renamed = |name: &str| match name.split_once("_GATEWAY_") {
        Some(("CLAWDBOT" | "MOLTBOT", rest)) if !is_referenced(name) => format!("OPENCLAW_GATEWAY_{rest}"),
        _ => name.to_owned(),
    };
    let needs_files = earlier.is_legacy() || wanted().any(|variable| variable.syntax == Syntax::EnvironmentFile);
    let files = earlier
        .settings
        .iter()
        .filter(|setting| setting.key == "Service.EnvironmentFile" && goes_away(setting.place.file()));
    (
        inline.map(|variable| (renamed(&variable.name), variable.value.clone())).collect(),
        files.filter(|_| needs_files).map(|setting| setting.value.clone()).collect(),
    )
}

/// Whether a definition has lines that no installer writes.
pub fn is_customised(service: &Service) -> bool {
    const STOCK_KEYS: [&str; 17] = [
        "Description",
        "ExecStart",
        "Environment",
        "Label",
        "Comment",
        "RunAtLoad",
        "KeepAlive",
        "ExitTimeOut",
        "ProcessType",
        "ThrottleInterval",
        "Umask",
        "ProgramArguments",
        "StandardInPath",
        "StandardOutPath",
        "StandardErrorPath",
        "EnvironmentVariables",
        "WorkingDirectory",
    ];
    let own_file = |file: &Path| file == service.file();
    let is_stock = |key: &str, value: &str| STOCK_KEYS.contains(&key) || systemd::is_stock(key, value);
    let mut settings = service.settings.iter().filter(|setting| own_file(setting.place.file()));
    let mut variables = service.variables.iter().filter(|variable| own_file(variable.place.file()));
    settings.any(|setting| !is_stock(setting.key.rsplit('.').next().unwrap_or_default(), &setting.value))
        || variables.any(|variable| !is_stock_variable(&variable.name) && !variable.value.is_empty())
}
