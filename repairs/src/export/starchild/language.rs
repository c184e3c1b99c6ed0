//! The user's language as a BCP-47 tag: the one that USER.md names, else the one that the memory is written in.

use jiff::tz::TimeZone;
use whatlang::Lang;

use crate::export::source::Source;

const LABELS: &[&str] =
    &["language", "languages", "preferred language", "primary language", "locale", "语言", "語言", "言語"];
/// Words that make a sentence one about the user's language.
const CUES: [&str; 6] = ["language", "reply in", "respond in", "answer in", "replies in", "answers in"];

#[rustfmt::skip]
const TAGS: [(Lang, &str); 34] = [
    (Lang::Eng, "en"), (Lang::Cmn, "zh"), (Lang::Jpn, "ja"), (Lang::Kor, "ko"), (Lang::Spa, "es"), (Lang::Por, "pt"),
    (Lang::Fra, "fr"), (Lang::Deu, "de"), (Lang::Ita, "it"), (Lang::Nld, "nl"), (Lang::Rus, "ru"), (Lang::Ukr, "uk"),
    (Lang::Pol, "pl"), (Lang::Ces, "cs"), (Lang::Swe, "sv"), (Lang::Dan, "da"), (Lang::Nob, "nb"), (Lang::Fin, "fi"),
    (Lang::Tur, "tr"), (Lang::Ell, "el"), (Lang::Hun, "hu"), (Lang::Ron, "ro"), (Lang::Bul, "bg"), (Lang::Ara, "ar"),
    (Lang::Heb, "he"), (Lang::Pes, "fa"), (Lang::Hin, "hi"), (Lang::Ben, "bn"), (Lang::Urd, "ur"), (Lang::Tam, "ta"),
    (Lang::Tha, "th"), (Lang::Vie, "vi"), (Lang::Ind, "id"), (Lang::Cat, "ca"),
];

pub fn of_user(source: &Source, zone: &TimeZone) -> Option<String> {
    let stated = source.user_field(LABELS);
    let mut cued = source
        .user
        .iter()
        .map(|entry| entry.text.as_str())
        .filter(|text| CUES.iter().any(|cue| text.to_lowercase().contains(cue)));
    let written = || {
        // Without the labels of the form, which are English whatever the user speaks.
        let values = source
            .user
            .iter()
            .chain(&source.memory)
            .filter(|entry| !entry.is_code)
            .filter_map(|entry| entry.text.rsplit(": ").next());
        let guess =
            whatlang::detect(&values.take(500).collect::<Vec<_>>().join("\n")).filter(whatlang::Info::is_reliable)?;
        TAGS.iter().find(|(language, _)| *language == guess.lang()).map(|(_, tag)| (*tag).to_owned())
    };
    let tag = stated
        .and_then(|text| as_tag(text).or_else(|| named_in(text)))
        .or_else(|| cued.find_map(named_in))
        .or_else(written)?;
    let is_traditional = stated.is_some_and(|text| text.to_lowercase().contains("traditional") || text.contains('繁'));
    Some(match (tag.as_str(), zone.iana_name()) {
        ("zh", Some("Asia/Hong_Kong")) => "zh-HK".into(),
        ("zh", name) if is_traditional || name == Some("Asia/Taipei") => "zh-TW".into(),
        ("zh", _) => "zh-CN".into(),
        _ => tag,
    })
}

/// `pt_br` as `pt-BR`.
fn as_tag(text: &str) -> Option<String> {
    let mut parts = text.split([' ', ',', '.']).next()?.split(['-', '_']);
    let language = parts.next().filter(|code| code.len() == 2 && code.is_ascii())?.to_lowercase();
    let subtags = parts.map(|part| match (part.len(), part.split_at_checked(1)) {
        (2, _) if part.chars().all(|c| c.is_ascii_alphabetic()) => Some(part.to_uppercase()),
        (4, Some((first, rest))) if part.chars().all(|c| c.is_ascii_alphabetic()) => {
            Some(first.to_uppercase() + &rest.to_lowercase())
        }
        _ => None,
    });
    TAGS.iter().find(|(_, tag)| *tag == language)?;
    Some([Some(language)].into_iter().chain(subtags).collect::<Option<Vec<_>>>()?.join("-"))
}

/// The first language that `text` names, in English or in itself.
fn named_in(text: &str) -> Option<String> {
    let text = text.to_lowercase();
    let names = TAGS.iter().flat_map(|(language, tag)| [(language.eng_name(), *tag), (language.name(), *tag)]);
    let names = names.chain([("chinese", "zh"), ("中文", "zh"), ("norwegian", "nb"), ("한국어", "ko")]);
    names.filter_map(|(name, tag)| Some((text.find(&name.to_lowercase())?, tag))).min().map(|(_, tag)| tag.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tags_and_names_are_understood() {
        assert_eq!(as_tag("pt_br").as_deref(), Some("pt-BR"));
        assert_eq!(as_tag("zh-hant-tw").as_deref(), Some("zh-Hant-TW"));
        assert_eq!(as_tag("no preference"), None);
        assert_eq!(named_in("Deutsch, sometimes English").as_deref(), Some("de"));
        assert_eq!(named_in("日本語").as_deref(), Some("ja"));
    }
}
