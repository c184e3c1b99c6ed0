// The checks that a schema cannot state. The Rust side implements each by name; the examples here find out
// where, and in which releases, OpenClaw enforces it.

/**
 * @typedef {object} Example
 * @property {unknown[]} good values that the rule lets through
 * @property {unknown} bad a value that breaks it
 * @property {RegExp} [channelSays] the complaint of a channel whose own code holds the rule
 */

/** Kinds of text. The first whose examples fit is taken, so a special kind comes before the general one. @type {Record<string, Example>} */
export const FORMATS = {
  "one-unit-duration": { good: ["30m", "1.5h", "5", "7d"], bad: "1h30m" },
  duration: { good: ["30m", "1.5h", "5", "1h30m"], bad: "soon" },
  "byte-size": { good: ["10mb", "1.5gb", "512", "2k"], bad: "large" },
  executable: { good: ["tool", "/opt/my tools/run", "~/bin/run"], bad: "tool; other" },
  "secret-pointer": { good: ["value", "/a/b"], bad: "a/b" },
  "home-or-absolute-path": { good: ["/opt/a", "~/a"], bad: "opt/a" },
  "absolute-path": { good: ["/opt/a", "/a b"], bad: "opt/a" },
  "relative-path": { good: ["a.js", "./a/b.js"], bad: "/a.js" },
  "http-url": { good: ["http://a.example", "https://a.example/b?c"], bad: "ftp://a.example" },
};

/** Rules about one object. @type {Record<string, Example>} */
export const LOCAL_RULES = {
  "open-needs-wildcard": {
    good: [{ dmPolicy: "open", allowFrom: ["*"] }, { dmPolicy: "pairing", allowFrom: ["a"] }],
    bad: { dmPolicy: "open", allowFrom: ["a"] },
    channelSays: /"open"/,
  },
  "open-dm-needs-wildcard": {
    good: [{ policy: "open", allowFrom: ["*"] }, { policy: "pairing", allowFrom: ["a"] }],
    bad: { policy: "open", allowFrom: ["a"] },
  },
  "allowlist-needs-sender": {
    good: [{ dmPolicy: "allowlist", allowFrom: ["1"] }],
    bad: { dmPolicy: "allowlist" },
    channelSays: /"allowlist"/,
  },
  "accounts-need-senders": {
    good: [{ accounts: { a: { dmPolicy: "allowlist", allowFrom: ["1"] } } }],
    bad: { accounts: { a: { dmPolicy: "allowlist" } } },
    channelSays: /"allowlist"/,
  },
  "webhook-needs-secret": {
    good: [{ webhookUrl: "https://a.example", webhookSecret: "s" }],
    bad: { webhookUrl: "https://a.example" },
    channelSays: /requires.*webhookSecret/,
  },
  "http-needs-signing-secret": {
    good: [{ mode: "http", signingSecret: "s" }],
    bad: { mode: "http" },
    channelSays: /requires.*signingSecret/,
  },
  "allow-or-also-allow": { good: [{ allow: ["a"] }, { alsoAllow: ["a"] }], bad: { allow: ["a"], alsoAllow: ["b"] } },
  "exec-mode-alone": { good: [{ mode: "ask" }, { security: "full" }], bad: { mode: "ask", security: "full" } },
  "profile-needs-endpoint": { good: [{ cdpPort: 1, color: "#000000" }], bad: { color: "#000000" } },
  "extension-needs-endpoint": { good: [{ driver: "extension", cdpPort: 1 }], bad: { driver: "extension" } },
  "data-dir-needs-session": { good: [{ driver: "existing-session", userDataDir: "/a" }], bad: { cdpPort: 1, userDataDir: "/a" } },
  "command-names": {
    good: [{ customCommands: [{ command: "mine", description: "Mine" }] }],
    bad: { customCommands: [{ command: "not mine!", description: "Mine" }] },
    channelSays: /custom command/,
  },
  "own-network": { good: [{ network: "bridge" }], bad: { network: "container:a" } },
  "active-hours": {
    good: [{ every: "1m", activeHours: { start: "08:00", end: "24:00" } }],
    bad: { every: "1m", activeHours: { start: "8am", end: "24:00" } },
  },
  "provider-is-listed": { good: [{ provider: "a", providers: { a: {} } }], bad: { provider: "b", providers: { a: {} } } },
  "stdio-needs-command": { good: [{ transport: "stdio", command: "a" }], bad: { transport: "stdio" } },
  "custom-provider-is-complete": {
    good: [{ mine: { baseUrl: "https://a.example", models: [] } }, { openai: { apiKey: "k" } }],
    bad: { mine: { apiKey: "k" } },
  },
  "isolated-network": { good: [{ network: "bridge" }], bad: { network: "host" } },
  "confined-profiles": { good: [{ seccompProfile: "/a.json" }], bad: { seccompProfile: "unconfined" } },
  "absolute-binds": { good: [{ binds: ["/a:/b"] }], bad: { binds: ["data:/b"] } },
  "acp-needs-peer": { good: [{ type: "acp", match: { channel: "discord", peer: { id: "1" } } }], bad: { type: "acp", match: { channel: "discord" } } },
  "rising-thresholds": {
    good: [{ warningThreshold: 1, criticalThreshold: 2 }],
    bad: { warningThreshold: 2, criticalThreshold: 1 },
  },
  "stale-after-health-check": { good: [{ channelStaleEventThresholdMinutes: 5 }], bad: { channelStaleEventThresholdMinutes: 4 } },
  "one-default-agent": {
    good: [{ entries: { a: { default: true }, b: {} } }, { ownership: "explicit", entries: { a: {}, b: {} } }],
    bad: { entries: { a: {}, b: {} } },
  },
};

/** Keys that an otherwise open object may refuse by name. */
export const REFUSED_KEYS = [
  "connectTimeout", "connect_timeout", "timeout", "workingDirectory", "supports_parallel_tool_calls", "ssl_verify",
  "client_cert", "client_key", "disabled", "apiKey",
];

/**
 * Rules about the whole config: each is enforced if the release rejects its example.
 * @param {(agents: Record<string, object>, defaults?: object) => object} roster writes agents as the release wants them
 * @returns {Record<string, object>}
 */
export const globalRules = (roster) => ({
  "variables-are-set": { gateway: { auth: { token: "${NOT_SET_ANYWHERE}" } } },
  "plugin-entries-exist": { plugins: { entries: { absent: { enabled: true } } } },
  "allowed-plugins-exist": { plugins: { allow: ["absent"] } },
  "denied-plugins-exist": { plugins: { deny: ["absent"] } },
  "memory-plugin-exists": { plugins: { slots: { memory: "absent" } } },
  "lancedb-plugin-exists": { plugins: { slots: { memory: "memory-lancedb" }, entries: { "memory-lancedb": { enabled: false } } } },
  "plugin-paths-exist": { plugins: { load: { paths: ["/absent/plugin"] } } },
  "stale-channels-exist": { channels: { absent: {} }, plugins: { entries: { absent: { enabled: true } } } },
  "bound-agents-exist": { ...roster({ a: {} }), bindings: [{ agentId: "absent", match: { channel: "telegram" } }] },
  "bound-main-exists": { ...roster({ a: {} }), bindings: [{ agentId: "main", match: { channel: "telegram" } }] },
  "broadcast-agents-exist": { ...roster({ a: {} }), broadcast: { "1@g.us": ["absent"] } },
  "heartbeat-target-exists": roster({ a: {} }, { heartbeat: { target: "absent" } }),
  "heartbeat-owner-is-unknown": roster({ a: {} }, { heartbeat: { target: "owner" } }),
  "search-provider-exists": { tools: { web: { search: { provider: "absent" } } } },
  "model-policy-is-exact": roster({ a: {} }, { modelPolicy: { allow: ["absent"] } }),
  "avatar-in-workspace": roster({ a: { identity: { avatar: "~/a.png" } } }),
  "agent-dirs-differ": roster({ a: { default: true, agentDir: "/a" }, b: { agentDir: "/a" } }),
  "tailscale-binds-loopback": { gateway: { bind: "lan", tailscale: { mode: "serve" } } },
  "tailscale-needs-auth": { gateway: { auth: { mode: "none" }, tailscale: { mode: "serve" } } },
});

/**
 * Keys that left the schema but that a release may still drop or convert as it reads the file.
 * `*` stands for any key of a map.
 * @type {[string, object][]}
 */
export const TOLERATED_KEYS = [
  ["agents.defaults.contextTokens", { agents: { defaults: { contextTokens: 1000 } } }],
  ["agents.entries.*.contextTokens", { agents: { entries: { a: { contextTokens: 1000 } } } }],
  ["models.providers.*.contextTokens", { models: { providers: { openai: { contextTokens: 1000 } } } }],
  ["models.providers.*.contextWindow", { models: { providers: { openai: { contextWindow: 1000 } } } }],
  ...Object.entries({ openai: { voice: "a" }, elevenlabs: { voiceId: "a" }, edge: { voice: "a" }, microsoft: { voice: "a" } }).flatMap(
    /** @returns {[string, object][]} */
    ([provider, settings]) => {
      const tts = { [provider]: settings };
      return [
        [`messages.tts.${provider}`, { messages: { tts } }],
        [`channels.discord.voice.tts.${provider}`, { channels: { discord: { voice: { tts } } } }],
        [`channels.discord.accounts.*.voice.tts.${provider}`, { channels: { discord: { accounts: { a: { voice: { tts } } } } } }],
      ];
    },
  ),
  ["commands.modelsWrite", { commands: { modelsWrite: true } }],
  ["plugins.installs", { plugins: { installs: { a: { source: "npm" } } } }],
];
