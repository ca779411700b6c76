//! How the writers of a source put down numbers and dates.

use std::fmt;
use std::str::FromStr;

/// A language, and perhaps a region, that [`Checker::locale`](crate::Checker::locale) knows.
///
/// Parse one to test a name that a user gave.
///
/// ```
/// use contract_core::Locale;
///
/// assert!("de-CH".parse::<Locale>().is_ok());
/// assert!("german".parse::<Locale>().is_err());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Locale {
    language: [u8; 2],
    pub(crate) has_decimal_comma: bool,
    /// This is `None` where the writers do not agree, as in English with no region.
    pub(crate) order: Option<DateOrder>,
}

/// The part that a date in digits starts with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum DateOrder {
    Day,
    Month,
    Year,
}

/// The error for a name that is no [`Locale`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UnknownLocale;

const COMMA_LANGUAGES: &str = "af az be bg bs ca cs da de el es et eu fi fr gl hr hu hy id is it \
    ka kk lt lv mk nb nl nn no pl pt ro ru sk sl sq sr sv tr uk uz vi";
const POINT_LANGUAGES: &str =
    "ar bn cy en fa ga gu he hi ja kn ko ml mr ms mt ne pa sw ta te th tl ur zh";

/// These write the other decimal mark than their language does elsewhere.
const OTHER_MARK: &str = "de-ch de-li it-ch es-do es-gt es-hn es-mx es-ni es-pa es-pe es-pr es-sv \
    es-us es-419 en-za en-de en-dk en-fi en-nl en-se ar-dz ar-lb ar-ma ar-tn";

const YEAR_FIRST: &str = "eu fa hu ja ko lt sv zh en-za fr-ca";
const MONTH_FIRST: &str = "tl en-us en-ph en-pr es-pa es-pr";
const NO_ORDER: &str = "en-ca es-us";

const REGIONS: &str = "001 150 419 ad ae af al am ao ar at au az ba bb bd be bf bg bh bi bj bm bn bo \
    br bs bw by bz ca cd cg ch ci cl cm cn co cr cu cv cy cz de dk do dz ec ee eg es et fi fj fr ga gb \
    ge gh gi gn gr gt gy hk hn hr ht hu id ie il in iq ir is it jm jo jp ke kr kw kz lb li lk lt lu lv \
    ly ma mc md me mg mk ml mo mt mu mw mx my mz na ne ng ni nl no np nz om pa pe pg ph pk pl pr ps pt \
    py qa ro rs ru rw sa sd se sg si sk sm sn sr sv sy td tg th tn tr tt tw tz ua ug us uy uz ve vn ye \
    za zm zw";

impl Locale {
    /// Whether its language is one of `languages`, which spaces part.
    pub(crate) fn speaks(self, languages: &str) -> bool {
        (languages.split(' ')).any(|language| language.as_bytes() == self.language)
    }
}

impl FromStr for Locale {
    type Err = UnknownLocale;

    /// Reads a tag such as `de`, `en-GB` or `zh-Hant-TW`, or a name such as `pt_BR.UTF-8`.
    fn from_str(name: &str) -> Result<Self, UnknownLocale> {
        let has = |list: &str, name: &str| list.split(' ').any(|listed| listed == name);
        let name = name.to_ascii_lowercase();
        let mut parts = name
            .split('.')
            .take(1)
            .flat_map(|tag| tag.split(['-', '_']));
        let language = parts.next().unwrap_or_default();
        let mut parts = parts.skip_while(|script| has("latn cyrl hans hant arab", script));
        let region = parts.next();
        let is_known = has(COMMA_LANGUAGES, language) || has(POINT_LANGUAGES, language);
        if !is_known || region.is_some_and(|it| !has(REGIONS, it)) || parts.next().is_some() {
            return Err(UnknownLocale);
        }
        let tag = format!("{language}-{}", region.unwrap_or_default());
        let is_in = |list| has(list, language) || has(list, &tag);
        let order = if tag == "en-" || is_in(NO_ORDER) {
            None
        } else if is_in(YEAR_FIRST) {
            Some(DateOrder::Year)
        } else if is_in(MONTH_FIRST) {
            Some(DateOrder::Month)
        } else {
            Some(DateOrder::Day)
        };
        Ok(Self {
            language: language.as_bytes().try_into().or(Err(UnknownLocale))?,
            has_decimal_comma: is_in(COMMA_LANGUAGES) != is_in(OTHER_MARK),
            order,
        })
    }
}

impl fmt::Display for UnknownLocale {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the locale is unknown (write one such as `de`, `en-GB` or `pt-BR`)")
    }
}

impl std::error::Error for UnknownLocale {}
