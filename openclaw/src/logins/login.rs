//! One login to a model provider.

use std::fmt;

use jiff::Timestamp;
use serde_json::Value;

use crate::sqlite::json::{text, time};

/// What OpenClaw puts in place of both tokens while it refreshes them, and leaves there if that fails.
const REFRESH_FENCE: &str = "openclaw-oauth-refresh-fence:";

#[derive(Debug, Clone)]
pub struct Login {
    /// The profile id, such as `anthropic:default`.
    pub id: String,
    pub provider: String,
    pub credential: Credential,
    pub usage: Usage,
}

/// A secret is `None` where the store holds only a reference to it.
#[derive(Debug, Clone, PartialEq)]
pub enum Credential {
    ApiKey {
        key: Option<Secret>,
    },
    Token {
        token: Option<Secret>,
        expires: Option<Timestamp>,
    },
    OAuth {
        access: Option<Secret>,
        refresh: Option<Secret>,
        expires: Option<Timestamp>,
    },
    /// An OAuth login whose last refresh failed. OpenClaw has dropped its tokens.
    RefreshFailed,
    Unknown,
}

/// The gateway's record of a login that failed.
#[derive(Debug, Clone, Default)]
pub struct Usage {
    pub cooldown: Option<Pause>,
    pub disabled: Option<Pause>,
}

#[derive(Debug, Clone)]
pub struct Pause {
    pub until: Timestamp,
    /// OpenClaw's word for it, such as `billing` or `rate_limit`.
    pub reason: Option<String>,
}

/// A value that cannot be printed by accident.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Secret(String);

impl Secret {
    fn of(value: &Value) -> Option<Self> {
        text(value).filter(|text| !crate::secrets::is_reference(text)).map(Self)
    }

    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(crate::secrets::MASK)
    }
}

impl Login {
    pub(super) fn parse(id: &str, profile: &Value, stats: &Value) -> Self {
        let pause = |until, reason| Some(Pause { until: time(&stats[until])?, reason: text(&stats[reason]) });
        Self {
            id: id.to_owned(),
            provider: text(&profile["provider"]).unwrap_or_else(|| id.split(':').next().unwrap_or(id).to_owned()),
            credential: Credential::parse(profile),
            usage: Usage {
                cooldown: pause("cooldownUntil", "cooldownReason"),
                disabled: pause("disabledUntil", "disabledReason"),
            },
        }
    }
}

impl Credential {
    fn parse(profile: &Value) -> Self {
        let secret = |name| Secret::of(&profile[name]);
        let expires = time(&profile["expires"]);
        let fence = profile["refresh"].as_str().and_then(|refresh| refresh.strip_prefix(REFRESH_FENCE));
        match (profile["type"].as_str().or(profile["mode"].as_str()), fence) {
            (_, Some(fence)) if fence.contains(":failed:") => Self::RefreshFailed,
            (_, Some(_)) => Self::OAuth { access: None, refresh: None, expires: None },
            (Some("api_key"), _) => Self::ApiKey { key: secret("key").or_else(|| secret("apiKey")) },
            (Some("token"), _) => Self::Token { token: secret("token"), expires },
            // Some releases keep the tokens in an encrypted file, and renew them there.
            (Some("oauth"), _) if profile["oauthRef"].is_object() => {
                Self::OAuth { access: None, refresh: None, expires: None }
            }
            (Some("oauth") | None, _) if profile.get("access").or(profile.get("refresh")).is_some() => {
                Self::OAuth { access: secret("access"), refresh: secret("refresh"), expires }
            }
            _ => Self::Unknown,
        }
    }

    pub fn expires(&self) -> Option<Timestamp> {
        match self {
            Self::Token { expires, .. } | Self::OAuth { expires, .. } => *expires,
            _ => None,
        }
    }

    pub fn refresh_token(&self) -> Option<&Secret> {
        match self {
            Self::OAuth { refresh, .. } => refresh.as_ref(),
            _ => None,
        }
    }

    pub fn secrets(&self) -> impl Iterator<Item = &Secret> {
        let first = match self {
            Self::ApiKey { key: secret } | Self::Token { token: secret, .. } | Self::OAuth { access: secret, .. } => {
                secret.as_ref()
            }
            Self::RefreshFailed | Self::Unknown => None,
        };
        first.into_iter().chain(self.refresh_token())
    }
}
