//! Sessions, and the way messages are queued and routed to them.

use super::agents::BUILT_IN;
use crate::migrations::rule::{Migration, since};
use crate::migrations::scope::{Scope, keys};
use crate::migrations::site::Site;

const SESSION: Scope = keys!("session");
const RETENTIONS: &[&str] = &["pruneAfter", "resetArchiveRetention"];

#[rustfmt::skip]
pub const MIGRATIONS: &[Migration] = &[
    since(2026, 4, 27).within(SESSION).retires(&["maintenance.rotateBytes"], "the session store is not rotated"),
    since(2026, 5, 2).within(SESSION).retires(&["parentForkMaxTokens"], "a fork is sized automatically"),
    since(2026, 5, 18).within(keys!("messages.queue.mode", "messages.queue.byChannel.*"))
        .renames("", &[("queue", "steer"), ("steer-backlog", "followup"), ("steer+backlog", "followup")]),
    since(2026, 8, 1).within(keys!("bindings.*.match.peer")).renames("kind", &[("dm", "direct")]),
    since(2026, 8, 1).within(keys!("session.sendPolicy.rules.*.match")).renames("chatType", &[("dm", "direct")]),
    since(2026, 8, 1).within(SESSION).runs(&["idleMinutes"], "`session.reset.idleMinutes`", idle_reset),
    since(2026, 8, 1).within(SESSION).moves("resetByType.dm", "resetByType.direct"),
    since(2026, 8, 1).within(SESSION).moves("maintenance.pruneDays", "maintenance.pruneAfter"),
    since(2026, 8, 1).within(keys!("session.maintenance")).runs(RETENTIONS, "left out when it is zero", zero_retention),
    since(2026, 8, 1).within(SESSION).retires(&["typingIntervalSeconds", "writeLock", "agentToAgent.maxPingPongTurns"], BUILT_IN),
    since(2026, 8, 1).within(keys!("messages")).retires(&["queue.debounceMs", "statusReactions.timing", "statusReactions.emojis", "removeAckAfterReply"], BUILT_IN),
    since(2026, 9, 2).within(keys!("messages")).retires(&["suppressToolErrors"], "a tool's failure is shown only when no reply follows"),
];

/// On its own the old key meant resetting when idle and never daily.
fn idle_reset(session: &mut Site) {
    if !session.has("reset") {
        session.fill("reset.mode", "idle");
    }
    session.shift("idleMinutes", "reset.idleMinutes");
}

fn zero_retention(maintenance: &mut Site) {
    for key in RETENTIONS {
        let amount = |text: String| text.trim().trim_end_matches(char::is_alphabetic).parse::<f64>().ok();
        if maintenance.number(*key) == Some(0) || maintenance.text(*key).and_then(amount) == Some(0.0) {
            maintenance.retire(*key, "zero would delete history at once");
        }
    }
}
