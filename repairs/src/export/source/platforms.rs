//! The chat platforms whose logins work outside OpenClaw too, with the variable that carries each part.

use Lookup::{Env, File, Key, Stored};

#[derive(Debug)]
pub struct Platform {
    /// Its section under `channels`.
    pub channel: &'static str,
    /// Its name in Hermes.
    pub name: &'static str,
    /// What its variables in Hermes start with.
    pub prefix: &'static str,
    /// The login. The first part tells one account from another, and its presence switches the platform on in Hermes.
    pub login: &'static [(&'static str, &'static [Lookup])],
    /// Whether a user's id is also the address of the direct chat with them.
    pub user_is_chat: bool,
}

/// Where OpenClaw may have a value. The first place that has one counts.
#[derive(Debug)]
pub enum Lookup {
    /// A setting of the account.
    Key(&'static str),
    /// A setting that names a file.
    File(&'static str),
    /// A variable, which only the default account reads.
    Env(&'static str),
    /// A field of what the channel keeps outside the config.
    Stored(&'static str),
}

pub const TELEGRAM: &str = "telegram";
pub const WHATSAPP: &str = "whatsapp";
pub const WEIXIN: &str = "openclaw-weixin";

impl Platform {
    const fn new(
        channel: &'static str,
        prefix: &'static str,
        login: &'static [(&'static str, &'static [Lookup])],
    ) -> Self {
        Self { channel, name: channel, prefix, login, user_is_chat: false }
    }

    const fn named(self, name: &'static str) -> Self {
        Self { name, ..self }
    }

    const fn addressed_by_user(self) -> Self {
        Self { user_is_chat: true, ..self }
    }

    pub fn of_channel(channel: &str) -> Option<&'static Self> {
        PLATFORMS.iter().find(|platform| platform.channel == channel)
    }

    pub fn variable(&self, suffix: &str) -> String {
        format!("{}_{suffix}", self.prefix)
    }

    pub fn home_variable(&self) -> String {
        match self.name {
            "matrix" => self.variable("HOME_ROOM"),
            "qqbot" => "QQBOT_HOME_CHANNEL".into(),
            _ => self.variable("HOME_CHANNEL"),
        }
    }

    /// Whether a variable of this name holds a part of the login, in either program.
    pub fn is_part_of_login(&self, name: &str) -> bool {
        let is_read = |lookups: &[Lookup]| lookups.iter().any(|lookup| matches!(lookup, Env(read) if *read == name));
        self.switch() == name
            || self.login.iter().any(|(suffix, lookups)| self.variable(suffix) == name || is_read(lookups))
    }

    /// The variable that switches it on.
    pub fn switch(&self) -> String {
        self.variable(self.login.first().map_or("ENABLED", |(suffix, _)| suffix))
    }
}

pub static PLATFORMS: [Platform; 14] = [
    Platform::new(
        TELEGRAM,
        "TELEGRAM",
        &[("BOT_TOKEN", &[File("tokenFile"), Key("botToken"), Env("TELEGRAM_BOT_TOKEN")])],
    )
    .addressed_by_user(),
    Platform::new(WHATSAPP, "WHATSAPP", &[]).addressed_by_user(),
    Platform::new("discord", "DISCORD", &[("BOT_TOKEN", &[Key("token"), Env("DISCORD_BOT_TOKEN")])]),
    Platform::new(
        "slack",
        "SLACK",
        &[
            ("BOT_TOKEN", &[Key("botToken"), Env("SLACK_BOT_TOKEN")]),
            ("APP_TOKEN", &[Key("appToken"), Env("SLACK_APP_TOKEN")]),
        ],
    ),
    Platform::new(
        "signal",
        "SIGNAL",
        &[("ACCOUNT", &[Key("account")]), ("HTTP_URL", &[Key("httpUrl"), Key("transport.url"), Stored("url")])],
    )
    .addressed_by_user(),
    Platform::new(
        WEIXIN,
        "WEIXIN",
        &[("TOKEN", &[Stored("token")]), ("ACCOUNT_ID", &[Stored("accountId")]), ("BASE_URL", &[Stored("baseUrl")])],
    )
    .named("weixin")
    .addressed_by_user(),
    Platform::new(
        "matrix",
        "MATRIX",
        &[
            ("ACCESS_TOKEN", &[Key("accessToken"), Env("MATRIX_ACCESS_TOKEN")]),
            ("HOMESERVER", &[Key("homeserver"), Env("MATRIX_HOMESERVER")]),
            ("USER_ID", &[Key("userId"), Env("MATRIX_USER_ID")]),
        ],
    ),
    Platform::new(
        "mattermost",
        "MATTERMOST",
        &[
            ("TOKEN", &[Key("botToken"), Env("MATTERMOST_BOT_TOKEN")]),
            ("URL", &[Key("baseUrl"), Env("MATTERMOST_URL")]),
        ],
    ),
    Platform::new(
        "feishu",
        "FEISHU",
        &[
            ("APP_ID", &[Key("appId")]),
            ("APP_SECRET", &[Key("appSecret")]),
            ("DOMAIN", &[Key("domain")]),
            ("CONNECTION_MODE", &[Key("connectionMode")]),
            ("ENCRYPT_KEY", &[Key("encryptKey")]),
            ("VERIFICATION_TOKEN", &[Key("verificationToken")]),
        ],
    ),
    Platform::new(
        "line",
        "LINE",
        &[
            ("CHANNEL_ACCESS_TOKEN", &[Key("channelAccessToken"), File("tokenFile"), Env("LINE_CHANNEL_ACCESS_TOKEN")]),
            ("CHANNEL_SECRET", &[Key("channelSecret"), File("secretFile"), Env("LINE_CHANNEL_SECRET")]),
        ],
    )
    .addressed_by_user(),
    Platform::new(
        "msteams",
        "TEAMS",
        &[
            ("CLIENT_ID", &[Key("appId"), Env("MSTEAMS_APP_ID")]),
            ("CLIENT_SECRET", &[Key("appPassword"), Env("MSTEAMS_APP_PASSWORD")]),
            ("TENANT_ID", &[Key("tenantId"), Env("MSTEAMS_TENANT_ID")]),
        ],
    )
    .named("teams"),
    Platform::new(
        "irc",
        "IRC",
        &[
            ("SERVER", &[Key("host")]),
            ("PORT", &[Key("port")]),
            ("USE_TLS", &[Key("tls")]),
            ("NICKNAME", &[Key("nick")]),
            ("CHANNEL", &[Key("channels")]),
            ("SERVER_PASSWORD", &[Key("password"), File("passwordFile")]),
            ("NICKSERV_PASSWORD", &[Key("nickserv.password"), File("nickserv.passwordFile")]),
        ],
    ),
    Platform::new(
        "bluebubbles",
        "BLUEBUBBLES",
        &[("SERVER_URL", &[Key("serverUrl")]), ("PASSWORD", &[Key("password")])],
    )
    .addressed_by_user(),
    Platform::new("qqbot", "QQ", &[("APP_ID", &[Key("appId")]), ("CLIENT_SECRET", &[Key("clientSecret")])]),
];
