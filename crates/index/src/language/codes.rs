//! Which languages go with which scripts and stemmers.

use serde::{Deserialize, Serialize};
use sieva::Locale;
use whatlang::{Lang, Script};

/// The detector's ISO 639-3 codes, each followed by its ISO 639-1 code.
const CODES: &str = "afraf akaak amham araar azeaz belbe benbn bulbg catca cescs cmnzh cymcy danda deude ellel engen \
    epoeo estet finfi frafr gujgu hebhe hinhi hrvhr hunhu hyehy indid itait javjv jpnja kankn katka khmkm korko latla \
    lavlv litlt malml marmr mkdmk myamy nepne nldnl nobnb orior panpa pesfa polpl porpt ronro rusru sinsi slksk slvsl \
    snasn spaes srpsr swesv tamta telte tgltl thath tuktk turtr ukruk urdur uzbuz vievi yidyi zulzu";

fn codes() -> impl Iterator<Item = (&'static str, &'static str)> {
    CODES.split(' ').map(|pair| pair.split_at(3))
}

pub(super) fn short_code(lang: Lang) -> &'static str {
    codes().find(|(long, _)| *long == lang.code()).map_or(lang.code(), |(_, short)| short)
}

/// Whether `language` is ever written in `script`. One that we know nothing about may be.
pub(super) fn fits(language: &str, script: Script) -> bool {
    match (language, script) {
        ("ja" | "ko", Script::Mandarin) | ("sr", Script::Latin) => true,
        ("az" | "tk" | "uz", Script::Cyrillic | Script::Arabic) | ("pa", Script::Arabic) => true,
        _ => {
            let known = codes().find(|(_, short)| *short == language);
            known.is_none_or(|(long, _)| script.langs().iter().any(|lang| lang.code() == long))
        }
    }
}

pub(crate) fn script_of(text: &str) -> Option<Script> {
    match text.is_ascii() {
        true => text.bytes().any(|byte| byte.is_ascii_alphabetic()).then_some(Script::Latin),
        false => whatlang::detect_script(text),
    }
}

/// The languages in `script` that have a Snowball stemmer, the most widely written first.
pub(crate) fn stemmed_in(script: Script) -> impl Iterator<Item = &'static str> {
    let codes = match script {
        Script::Latin => "en az ca cs da de eo es et eu fi fr ga hu id it lt nl no pl pt ro sr sv tr",
        Script::Cyrillic => "ru sr uk",
        Script::Arabic => "ar fa",
        Script::Devanagari => "hi ne",
        Script::Greek => "el",
        Script::Armenian => "hy",
        Script::Tamil => "ta",
        _ => "",
    };
    codes.split_whitespace()
}

/// A two-letter language code, or none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Language([u8; 2]);

impl Language {
    pub(crate) fn of(locale: Locale) -> Self {
        Self(locale.language().and_then(|code| code.as_bytes().try_into().ok()).unwrap_or_default())
    }

    /// The user's language. English stands in for the `C` locale.
    pub(crate) fn of_system() -> Self {
        let locale = sys_locale::get_locale().map(|tag| Locale::from_tag(&tag));
        locale.filter(|locale| locale.is_known()).map_or(Self(*b"en"), Self::of)
    }

    pub(crate) fn code(&self) -> Option<&str> {
        str::from_utf8(&self.0).ok().filter(|_| self.0[0] != 0)
    }

    /// The stemmer for a word in `script` amid text of this language. A word in a foreign script takes that script's
    /// usual one.
    pub(crate) fn stemmer(self, script: Script) -> Option<&'static str> {
        let code = self.code()?;
        let wanted = match code {
            "nb" | "nn" => "no",
            "hr" | "bs" => "sr",
            other => other,
        };
        let usual = || stemmed_in(script).next().filter(|_| !fits(code, script));
        stemmed_in(script).find(|stemmed| *stemmed == wanted).or_else(usual)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_language_has_its_code_and_every_stemmer_exists() {
        assert!(Lang::all().iter().all(|&lang| short_code(lang).len() == 2));
        for code in Script::all().iter().flat_map(|&script| stemmed_in(script)) {
            assert!(frostem::Stemmer::try_from_name(code).is_ok(), "{code}");
        }
    }
}
