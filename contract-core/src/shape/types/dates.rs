//! Dates and times of chrono and jiff. Their parsers take far more than RFC 3339, so each has a
//! form.

use super::scalars::{scalars, text};
use crate::shape::Node;
use crate::shape::keyword::Keyword;

/// The rest of `text` after a start that fits `mask`, where `0` stands for any digit.
fn masked<'a>(text: &'a str, mask: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(mask.len())?;
    let fits = |(byte, mask): (u8, u8)| {
        if mask == b'0' {
            byte.is_ascii_digit()
        } else {
            byte.eq_ignore_ascii_case(&mask)
        }
    };
    start.bytes().zip(mask.bytes()).all(fits).then_some(rest)
}

/// The rest of `text` after two digits that make at most `most`.
fn after_two_digits(text: &str, most: u8) -> Option<&str> {
    let rest = masked(text, "00")?;
    if text[..2].parse::<u8>().ok()? > most {
        return None;
    }
    Some(rest)
}

/// The rest of `text` after `hh:mm`.
fn after_minutes(text: &str) -> Option<&str> {
    after_two_digits(after_two_digits(text, 23)?.strip_prefix(':')?, 59)
}

/// The rest of `text` after a time of day. The parsers would alter a second of 60, and cut a tenth
/// digit.
fn after_time(text: &str) -> Option<&str> {
    let rest = after_two_digits(after_minutes(text)?.strip_prefix(':')?, 59)?;
    let Some(fraction) = rest.strip_prefix('.') else {
        return Some(rest);
    };
    let digits = fraction.bytes().take_while(u8::is_ascii_digit).count();
    if !(1..=9).contains(&digits) {
        return None;
    }
    Some(&fraction[digits..])
}

/// The rest of `text` after a date, a time and an offset. RFC 3339 allows a lower-case `t` and `z`.
fn after_instant(text: &str) -> Option<&str> {
    let offset = after_time(masked(text, "0000-00-00T")?)?;
    masked(offset, "Z").or_else(|| after_minutes(offset.strip_prefix(['+', '-'])?))
}

fn is_instant(text: &str) -> bool {
    after_instant(text) == Some("")
}

/// chrono can hold a leap second, and takes one in any minute. RFC 3339 has it only in the last of
/// a UTC day.
#[cfg(feature = "chrono")]
fn is_instant_or_leap_second(text: &str) -> bool {
    use chrono::Timelike;

    let Some(rest) = masked(text, "0000-00-00T00:00:60") else {
        return is_instant(text);
    };
    let second_before = format!("{}59{rest}", &text[.."0000-00-00T00:00:".len()]);
    let Ok(instant) = second_before.parse::<chrono::DateTime<chrono::Utc>>() else {
        return false;
    };
    is_instant(&second_before) && instant.hour() == 23 && instant.minute() == 59
}

fn is_local(text: &str) -> bool {
    let time = masked(text, "0000-00-00").and_then(|rest| rest.strip_prefix('T'));
    time.and_then(after_time) == Some("")
}

const DAY: &str = "[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])";
const CLOCK: &str = "([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9]([.][0-9]{1,9})?";

fn date<T: serde::de::DeserializeOwned>() -> Node {
    text::<T>("a real date, as YYYY-MM-DD", |text| {
        masked(text, "0000-00-00") == Some("")
    })
    .hinted(Keyword::Format, "date")
}

fn instant<T: serde::de::DeserializeOwned>(fits: fn(&str) -> bool) -> Node {
    let what = "a real date and time with an offset, as YYYY-MM-DDThh:mm:ssZ";
    text::<T>(what, fits).hinted(Keyword::Format, "date-time")
}

// JSON Schema's `time` and `date-time` need an offset, so these two have patterns.
fn time<T: serde::de::DeserializeOwned>() -> Node {
    text::<T>("a time of day, as hh:mm:ss", |text| {
        after_time(text) == Some("")
    })
    .hinted(Keyword::Pattern, format!("^{CLOCK}$"))
}

fn local<T: serde::de::DeserializeOwned>() -> Node {
    let what = "a real date and time with no offset, as YYYY-MM-DDThh:mm:ss";
    let mut node = text::<T>(what, is_local).hinted(Keyword::Pattern, format!("^{DAY}T{CLOCK}$"));
    node.tell("must be a real date");
    node
}

macro_rules! dates {
    ($($type:ty => $shape:expr;)*) => {$(
        scalars! { $type as key => $shape; }
    )*};
}

#[cfg(feature = "chrono")]
dates! {
    chrono::NaiveDate => date::<Self>();
    chrono::NaiveTime => time::<Self>();
    chrono::NaiveDateTime => local::<Self>();
    chrono::DateTime<chrono::Utc> => instant::<Self>(is_instant_or_leap_second);
    chrono::DateTime<chrono::FixedOffset> => instant::<Self>(is_instant_or_leap_second);
    chrono::DateTime<chrono::Local> => instant::<Self>(is_instant_or_leap_second);
    chrono::Weekday => weekday();
}

/// chrono writes the short names, and reads the long ones too.
#[cfg(feature = "chrono")]
fn weekday() -> Node {
    const DAYS: [&[&str]; 7] = [
        &["Monday"],
        &["Tuesday"],
        &["Wednesday"],
        &["Thursday"],
        &["Friday"],
        &["Saturday"],
        &["Sunday"],
    ];
    let choices = DAYS.map(|long| crate::shape::Choice::new(&long[0][..3], long, None));
    // Its parser takes any letter case, which the check does not.
    Node {
        unsure: true,
        ..Node::choices(choices.into())
    }
}

#[cfg(feature = "jiff")]
dates! {
    jiff::civil::Date => date::<Self>();
    jiff::civil::Time => time::<Self>();
    jiff::civil::DateTime => local::<Self>();
    jiff::Timestamp => instant::<Self>(is_instant);
    jiff::ZonedDateTime => described::<Self>("a date, time, offset and zone, such as 2026-03-01T09:00:00+01:00[Europe/Paris]", |text| {
        after_instant(text).is_some_and(|zone| zone.starts_with('['))
    });
    jiff::SignedDuration => described::<Self>("an ISO 8601 duration of hours, minutes and seconds, such as PT1H30M", is_duration);
}

#[cfg(feature = "jiff")]
scalars! {
    jiff::Span => described::<Self>("an ISO 8601 duration, such as P3DT4H", is_duration);
}

#[cfg(feature = "jiff")]
fn is_duration(text: &str) -> bool {
    text.trim_start_matches('-').starts_with('P')
}

#[cfg(feature = "jiff")]
fn described<T: serde::de::DeserializeOwned>(what: &'static str, fits: fn(&str) -> bool) -> Node {
    let mut node = text::<T>(what, fits);
    node.tell(&format!("must be {what}"));
    node
}
