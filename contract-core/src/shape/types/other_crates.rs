//! Decimals, URLs, ids, and the types of the `time` crate.

use super::scalars::scalars;

#[cfg(feature = "rust_decimal")]
mod decimal {
    use rust_decimal::Decimal;

    use crate::shape::types::scalars::form;
    use crate::shape::{Kind, Node};

    /// Plain digits that a `Decimal` holds without rounding. Its own parser rounds, and takes
    /// `1_000`.
    fn is_exact(text: &str) -> bool {
        let digits =
            |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
        text.strip_prefix('-')
            .unwrap_or(text)
            .splitn(2, '.')
            .all(digits)
            && Decimal::from_str_exact(text).is_ok()
    }

    super::scalars! {
        Decimal as key => {
            let form = form::<Self>("a decimal number of at most 28 digits, such as \"12.50\"", is_exact);
            let mut node = Node::of(Kind::Decimal(form)).hinted(crate::shape::keyword::Keyword::Pattern, "^-?[0-9]+([.][0-9]+)?$");
            node.tell("at most 28 digits");
            node
        };
    }
}

#[cfg(feature = "url")]
mod link {
    use fluent_uri::Uri;
    use percent_encoding::{CONTROLS, utf8_percent_encode};
    use url::Url;

    /// Whether `text` is a URI as it is written, but for letters outside ASCII, which `Url`
    /// encodes.
    ///
    /// `Url` mends much else. It drops tabs, reads a backslash as a slash, encodes `<`, and
    /// rewrites hosts.
    fn is_uri(text: &str) -> bool {
        if text.contains(|c: char| c.is_whitespace() || c.is_control()) {
            return false;
        }
        let Ok(url) = Url::parse(text) else {
            return false;
        };
        let encoded = utf8_percent_encode(text, CONTROLS).to_string();
        Uri::parse(encoded.as_str()).is_ok()
            && Uri::parse(url.as_str()).is_ok()
            && keeps_host(text, &url)
    }

    /// Whether `url` has the host that `text` shows a reader. `http://0x7f.1/` has the host
    /// `127.0.0.1`.
    fn keeps_host(text: &str, url: &Url) -> bool {
        let Some(host) = url.host_str() else {
            return true;
        };
        let Some(rest) = text
            .split_once(':')
            .and_then(|(_, rest)| rest.strip_prefix("//"))
        else {
            return false;
        };
        let authority = rest.split(['/', '?', '#']).next().unwrap_or_default();
        let host_and_port = authority.rsplit('@').next().unwrap_or_default();
        if host_and_port.starts_with('[') {
            // Each spelling of an IPv6 address plainly names that address.
            return true;
        }
        let written = host_and_port.split(':').next().unwrap_or_default();
        written.eq_ignore_ascii_case(host)
            || written.to_lowercase() == url::quirks::domain_to_unicode(host)
    }

    super::scalars! {
        Url as key => crate::shape::types::scalars::text::<Self>("an absolute URL, percent-encoded", is_uri).hinted(crate::shape::keyword::Keyword::Format, "uri");
    }
}

#[cfg(feature = "uuid")]
scalars! {
    uuid::Uuid as key => super::scalars::text::<Self>("a UUID with hyphens", |text| text.len() == 36).hinted(crate::shape::keyword::Keyword::Format, "uuid");
}

/// A string that `$type` parses, and that matches a pattern which the model is told.
#[cfg(any(feature = "time", feature = "ulid"))]
macro_rules! patterned {
    ($type:ty, $what:literal, $($part:expr),+) => {{
        use crate::shape::pattern::Matcher;
        static MATCHER: std::sync::OnceLock<Option<Matcher>> = std::sync::OnceLock::new();
        let fits = |text: &str| {
            let matcher = MATCHER.get_or_init(|| Matcher::new(&["^", $($part),+, "$"].concat()));
            matcher.as_ref().is_some_and(|matcher| matcher.matches(text))
        };
        let mut node = crate::shape::types::scalars::text::<$type>($what, fits);
        node.tell_pattern(&["^", $($part),+, "$"].concat());
        node.tell(concat!("must be ", $what));
        node
    }};
}

// A first character above 7 would overflow, and the parser drops those bits.
#[cfg(feature = "ulid")]
scalars! {
    ulid::Ulid as key => patterned!(Self, "a ULID", "[0-7][0-9A-HJKMNP-TV-Za-hjkmnp-tv-z]{25}");
}

/// These are the crate's own serde formats, which are not RFC 3339.
#[cfg(feature = "time")]
mod time_crate {
    const DAY: &str = "[0-9]{4}-[0-9]{2}-[0-9]{2}";
    const CLOCK: &str = "[0-9]{2}:[0-9]{2}:[0-9]{2}[.][0-9]{1,9}";
    const OFFSET: &str = "[+-][0-9]{2}:[0-9]{2}:[0-9]{2}";

    super::scalars! {
        time::Date as key => patterned!(Self, "a real date, as YYYY-MM-DD", DAY);
        time::Time => patterned!(Self, "a time of day, such as 09:30:00.0", CLOCK);
        time::PrimitiveDateTime => patterned!(Self, "a real date and time, such as 2026-03-01 09:30:00.0", DAY, " ", CLOCK);
        time::OffsetDateTime => patterned!(Self, "a real date, time and offset, such as 2026-03-01 09:30:00.0 +01:00:00", DAY, " ", CLOCK, " ", OFFSET);
    }
}
