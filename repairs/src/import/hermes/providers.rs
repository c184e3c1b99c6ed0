//! The model providers that both programs know, under the names that each gives them.

use std::collections::BTreeMap;

pub struct Known {
    /// OpenClaw's id.
    pub id: &'static str,
    /// Hermes's other names for it.
    aliases: Names,
    /// The variables that hold its key. OpenClaw reads the first.
    pub keys: Names,
    /// The variable that moves its endpoint in Hermes.
    pub address_variable: &'static str,
    /// The host that OpenClaw uses unless told otherwise.
    host: &'static str,
}

type Names = &'static [&'static str];

const fn row(
    id: &'static str,
    aliases: Names,
    keys: Names,
    address_variable: &'static str,
    host: &'static str,
) -> Known {
    Known { id, aliases, keys, address_variable, host }
}

#[rustfmt::skip]
pub const KNOWN: &[Known] = &[
    row("amazon-bedrock", &["bedrock"], &["AWS_BEARER_TOKEN_BEDROCK"], "", "amazonaws.com"),
    row("anthropic", &["claude", "claude-code"], &["ANTHROPIC_API_KEY"], "ANTHROPIC_BASE_URL", "api.anthropic.com"),
    row("arcee", &[], &["ARCEEAI_API_KEY"], "ARCEE_BASE_URL", "api.arcee.ai"),
    row("cerebras", &[], &["CEREBRAS_API_KEY"], "", "api.cerebras.ai"),
    row("chutes", &[], &["CHUTES_API_KEY"], "", "chutes.ai"),
    row("cloudflare-ai-gateway", &[], &["CLOUDFLARE_AI_GATEWAY_API_KEY"], "", ""),
    row("deepinfra", &[], &["DEEPINFRA_API_KEY"], "", "api.deepinfra.com"),
    row("deepseek", &[], &["DEEPSEEK_API_KEY"], "DEEPSEEK_BASE_URL", "api.deepseek.com"),
    row("fireworks", &[], &["FIREWORKS_API_KEY"], "", "api.fireworks.ai"),
    row("github-copilot", &["copilot", "github", "github-model", "github-models"],
        &["COPILOT_GITHUB_TOKEN"], "", "githubcopilot.com"),
    row("google", &["gemini", "google-ai-studio", "google-gemini"],
        &["GEMINI_API_KEY", "GOOGLE_API_KEY"], "GEMINI_BASE_URL", "googleapis.com"),
    row("google-vertex", &["vertex"], &[], "", "googleapis.com"),
    row("groq", &[], &["GROQ_API_KEY"], "", "api.groq.com"),
    row("huggingface", &[], &["HF_TOKEN", "HUGGINGFACE_HUB_TOKEN"], "HF_BASE_URL", "huggingface.co"),
    row("kilocode", &["kilo", "kilo-code", "kilo-gateway"], &["KILOCODE_API_KEY"], "KILOCODE_BASE_URL", "api.kilo.ai"),
    row("kimi", &["kimi-coding", "kimi-for-coding"],
        &["KIMI_API_KEY", "KIMI_CODING_API_KEY", "KIMICODE_API_KEY"], "KIMI_BASE_URL", "api.kimi.com"),
    row("lmstudio", &[], &["LM_API_TOKEN", "LM_API_KEY"], "LM_BASE_URL", ""),
    row("microsoft-foundry", &["azure-foundry"], &["AZURE_OPENAI_API_KEY"], "AZURE_FOUNDRY_BASE_URL", ""),
    row("minimax", &["minimax-cn"],
        &["MINIMAX_API_KEY", "MINIMAX_CODING_API_KEY", "MINIMAX_CN_API_KEY"], "MINIMAX_BASE_URL", "api.minimax.io"),
    row("minimax-portal", &["minimax-oauth", "minimax-global"], &[], "", "api.minimax.io"),
    row("mistral", &[], &["MISTRAL_API_KEY"], "", "api.mistral.ai"),
    row("moonshot", &["kimi-cn", "kimi-coding-cn", "moonshot-cn"],
        &["MOONSHOT_API_KEY", "KIMI_CN_API_KEY"], "KIMI_BASE_URL", "api.moonshot.ai"),
    row("nvidia", &[], &["NVIDIA_API_KEY"], "NVIDIA_BASE_URL", "api.nvidia.com"),
    row("openai", &["openai-api"], &["OPENAI_API_KEY"], "OPENAI_BASE_URL", "api.openai.com"),
    row("opencode", &["opencode-zen", "zen"],
        &["OPENCODE_API_KEY", "OPENCODE_ZEN_API_KEY", "OPENCODE_GO_API_KEY"], "OPENCODE_ZEN_BASE_URL", "opencode.ai"),
    row("opencode-go", &[], &[], "OPENCODE_GO_BASE_URL", "opencode.ai"),
    row("openrouter", &[], &["OPENROUTER_API_KEY"], "OPENROUTER_BASE_URL", "openrouter.ai"),
    row("qianfan", &[], &["QIANFAN_API_KEY"], "", "qianfan.baidubce.com"),
    row("qwen", &["alibaba", "alibaba-cloud", "alibaba-coding-plan", "aliyun", "dashscope", "qwen-cli", "qwen-oauth"],
        &["QWEN_API_KEY", "DASHSCOPE_API_KEY", "MODELSTUDIO_API_KEY", "ALIBABA_API_KEY", "ALIBABA_CODING_PLAN_API_KEY"],
        "DASHSCOPE_BASE_URL", ""),
    row("together", &[], &["TOGETHER_API_KEY"], "", "api.together.xyz"),
    row("venice", &[], &["VENICE_API_KEY"], "", "api.venice.ai"),
    row("vercel-ai-gateway", &["ai-gateway"], &["AI_GATEWAY_API_KEY"], "", "ai-gateway.vercel.sh"),
    row("xai", &["grok", "grok-oauth", "x-ai", "x.ai", "xai-oauth"], &["XAI_API_KEY"], "XAI_BASE_URL", "api.x.ai"),
    row("xiaomi", &[], &["XIAOMI_API_KEY"], "XIAOMI_BASE_URL", "api.xiaomimimo.com"),
    row("zai", &["glm", "z-ai", "z.ai", "zhipu"],
        &["ZAI_API_KEY", "Z_AI_API_KEY", "GLM_API_KEY"], "GLM_BASE_URL", "api.z.ai"),
];

/// A provider's name as Hermes compares it.
pub fn normalized(name: &str) -> String {
    let name = name.trim().to_lowercase();
    name.strip_prefix("custom:").unwrap_or(&name).replace(|c: char| c.is_whitespace() || c == '/', "-")
}

/// The provider that Hermes means by `name`, given the variables in its `.env`.
pub fn known(name: &str, variables: &BTreeMap<String, String>) -> Option<&'static Known> {
    let name = normalized(name);
    let found = KNOWN.iter().find(|known| known.id == name || known.aliases.contains(&name.as_str()))?;
    // Hermes has one name for two services, and tells them apart by the key.
    let is_moonshot = found.id == "kimi" && found.key_in(variables).is_some_and(|key| !key.starts_with("sk-kimi-"));
    if is_moonshot { known("moonshot", variables) } else { Some(found) }
}

/// The endpoint that a Hermes name stands for, where OpenClaw's provider has another.
pub fn implied_address(name: &str) -> Option<&'static str> {
    match normalized(name).as_str() {
        "alibaba" | "alibaba-cloud" | "aliyun" | "dashscope" => {
            Some("https://dashscope-intl.aliyuncs.com/compatible-mode/v1")
        }
        "kimi-cn" | "kimi-coding-cn" | "moonshot-cn" => Some("https://api.moonshot.cn/v1"),
        "minimax-cn" => Some("https://api.minimaxi.com/anthropic"),
        _ => None,
    }
}

impl Known {
    pub fn key_in<'v>(&self, variables: &'v BTreeMap<String, String>) -> Option<&'v String> {
        self.keys.iter().find_map(|name| variables.get(*name))
    }

    pub fn serves(&self, address: &str) -> bool {
        let host = url::Url::parse(address).ok().and_then(|url| url.host_str().map(|host| format!(".{host}")));
        !self.host.is_empty() && host.is_some_and(|host| host.ends_with(&format!(".{}", self.host)))
    }
}
