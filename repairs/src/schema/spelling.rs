//! Telling a slip of the hand from another word.

/// A name without its case and separators: `allow_from` and `allowFrom` are one word.
pub fn squeezed(name: &str) -> String {
    name.chars().filter(|c| !matches!(c, '_' | '-' | ' ')).flat_map(char::to_lowercase).collect()
}

/// The one candidate that `written` is a slip for. Two equally close ones are no answer.
pub fn intended<'a>(written: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let written = squeezed(written);
    let tolerance = match written.chars().count() {
        0..4 => 0,
        4..10 => 1,
        _ => 2,
    };
    // Digits are never slips: `gpt4` is not `gpt5`.
    let digits = |name: &str| name.chars().filter(char::is_ascii_digit).collect::<String>();
    let mut close: Vec<_> = (candidates.into_iter().map(|candidate| (squeezed(candidate), candidate)))
        .filter(|(plain, _)| plain.len().abs_diff(written.len()) <= tolerance && digits(plain) == digits(&written))
        .filter(|(plain, _)| !differ_in_unit(plain, &written))
        .map(|(plain, candidate)| (strsim::damerau_levenshtein(&written, &plain), candidate))
        .filter(|(distance, _)| *distance <= tolerance)
        .collect();
    close.sort_unstable();
    match close[..] {
        [(best, _), (second, _), ..] if best == second => None,
        _ => close.first().map(|(_, candidate)| *candidate),
    }
}

/// `timeout` is close to `timeoutMs`, and `minDelay` to `maxDelay`, but the value would change its meaning.
fn differ_in_unit(a: &str, b: &str) -> bool {
    let ending = |name: &str| {
        ["ms", "mb", "kb", "sec"]
            .into_iter()
            .find(|unit| name.ends_with(unit) && !name.ends_with("ams") && !name.ends_with("oms"))
    };
    let start = |name: &str| ["min", "max", "un"].into_iter().find(|start| name.starts_with(start));
    ending(a) != ending(b) || start(a) != start(b)
}

#[cfg(test)]
mod tests {
    use super::intended;

    #[test]
    fn takes_only_a_slip_with_one_reading() {
        let keys = ["channels", "allowFrom", "timeoutMs", "maxDelayMs", "port", "sort", "id"];
        let cases = [
            ("chanels", Some("channels")),
            ("allow_from", Some("allowFrom")),
            ("allowForm", Some("allowFrom")),
            ("ID", Some("id")),
            ("ip", None),
            ("fort", None),
            ("timeoutS", None),
            ("minDelayMs", None),
        ];
        for (written, meant) in cases {
            assert_eq!(intended(written, keys), meant, "{written}");
        }
    }
}
