//! Bedrock serves current models only through an inference profile, whose prefix must agree with the region.

/// Geographies, each with the start of the names of its regions. The first match is a region's usual one.
const GEOGRAPHIES: [(&str, &str); 11] = [
    ("us-gov", "us-gov-"),
    ("us", "us-"),
    ("us", "ca-"),
    ("eu", "eu-"),
    ("eu", "il-"),
    ("apac", "ap-"),
    ("apac", "me-"),
    ("jp", "ap-northeast-1"),
    ("jp", "ap-northeast-3"),
    ("au", "ap-southeast-2"),
    ("au", "ap-southeast-4"),
];
pub const USUAL_REGION: &str = "us-east-1";
const GLOBAL: &str = "global";
/// Families that have inference profiles. Others, and Claude before 3, are called by their bare id.
const PROFILED: [&str; 6] =
    ["anthropic.claude-", "amazon.nova-", "meta.llama3-2", "meta.llama3-3", "meta.llama4", "deepseek.r1"];
const UNPROFILED: [&str; 2] = ["anthropic.claude-v2", "anthropic.claude-instant"];

/// The id under which `region` serves the model `id`. Ids that already agree with it, and ARNs, stay.
pub fn profile_id(id: &str, region: &str) -> String {
    let (geography, model) = split(id);
    let agrees = match geography {
        Some(geography) => geography == GLOBAL || geographies_of(region).any(|served| served == geography),
        None => {
            !PROFILED.iter().any(|family| id.starts_with(family))
                || UNPROFILED.iter().any(|family| id.starts_with(family))
        }
    };
    if agrees { id.to_owned() } else { format!("{}.{model}", geographies_of(region).next().unwrap_or(GLOBAL)) }
}

/// A region that serves `id`, for a setup that names none.
pub fn region_for(id: &str) -> &str {
    match (id.strip_prefix("arn:").and_then(|arn| arn.split(':').nth(2)), split(id).0) {
        (Some(region), _) => region,
        (_, Some("us-gov")) => "us-gov-west-1",
        (_, Some("eu")) => "eu-central-1",
        (_, Some("apac" | "jp")) => "ap-northeast-1",
        (_, Some("au")) => "ap-southeast-2",
        _ => USUAL_REGION,
    }
}

/// The region in `https://bedrock-runtime.REGION.amazonaws.com`.
pub fn region_of_endpoint(url: &str) -> Option<&str> {
    url.split_once("bedrock-runtime")?.1.split('.').nth(1)
}

fn split(id: &str) -> (Option<&str>, &str) {
    let is_geography = |prefix: &str| prefix == GLOBAL || GEOGRAPHIES.iter().any(|(geography, _)| *geography == prefix);
    id.split_once('.')
        .filter(|(prefix, _)| is_geography(prefix))
        .map_or((None, id), |(prefix, model)| (Some(prefix), model))
}

fn geographies_of(region: &str) -> impl Iterator<Item = &'static str> {
    let is_government = region.starts_with("us-gov-");
    let matching = GEOGRAPHIES
        .iter()
        .filter(move |(geography, start)| region.starts_with(start) && is_government == (*geography == "us-gov"));
    matching.map(|(geography, _)| *geography)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_prefix_follows_the_region() {
        for (id, region, expected) in [
            ("anthropic.claude-sonnet-4-6", "us-west-2", "us.anthropic.claude-sonnet-4-6"),
            ("us.anthropic.claude-sonnet-4-6", "eu-west-1", "eu.anthropic.claude-sonnet-4-6"),
            ("us.anthropic.claude-sonnet-4-6", "us-gov-west-1", "us-gov.anthropic.claude-sonnet-4-6"),
            ("jp.anthropic.claude-sonnet-4-6", "ap-northeast-1", "jp.anthropic.claude-sonnet-4-6"),
            ("global.anthropic.claude-sonnet-4-6", "eu-west-1", "global.anthropic.claude-sonnet-4-6"),
            ("anthropic.claude-sonnet-4-6", "sa-east-1", "global.anthropic.claude-sonnet-4-6"),
            ("mistral.mistral-large-2407-v1:0", "us-west-2", "mistral.mistral-large-2407-v1:0"),
        ] {
            assert_eq!(profile_id(id, region), expected);
        }
    }

    #[test]
    fn a_missing_region_comes_from_the_id_or_the_endpoint() {
        assert_eq!(region_for("eu.anthropic.claude-sonnet-4-6"), "eu-central-1");
        assert_eq!(region_for("arn:aws:bedrock:eu-west-3:1:application-inference-profile/x"), "eu-west-3");
        assert_eq!(region_of_endpoint("https://bedrock-runtime.us-west-2.amazonaws.com"), Some("us-west-2"));
    }
}
