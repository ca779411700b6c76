//! Says which parts of a client's headers and of its base URL are secrets.

use percent_encoding::percent_decode_str;
use reqwest::Url;

use super::{Kind, SHORTEST_KEY, Secrets};

/// A header or a query's pair whose name has one of these carries a key.
const KEY_NAMES: [&str; 8] = [
    "auth",
    "cookie",
    "credential",
    "key",
    "password",
    "secret",
    "sig",
    "token",
];

impl Secrets {
    /// Adds the value of a header. A server may echo only a part of a value such as `Bearer abc` or
    /// `session=abc; a=b`, so each part is a secret of its own.
    pub(crate) fn add_header(&mut self, name: &str, value: &str) {
        for piece in value.split([' ', ';', ',']) {
            self.add_named(name, piece);
            self.add_named(name, piece.split_once('=').unwrap_or_default().1);
        }
    }

    /// Adds the login and the query of a base URL.
    pub(crate) fn add_url(&mut self, url: &Url) {
        // A login with no password has its token in the place of the name.
        let login = url.password().unwrap_or(url.username());
        self.add_key(&percent_decode_str(login).decode_utf8_lossy());
        for (name, value) in url.query_pairs() {
            match (&*name, &*value) {
                // An error that names Azure's version must stay readable.
                ("api-version", _) => {}
                (bare, "") => self.add_named("", bare),
                _ if is_name_of_key(&name) => self.add_key(&value),
                _ => self.add_named(&name, &value),
            }
        }
    }

    fn add_named(&mut self, name: &str, value: &str) {
        if value.len() < SHORTEST_KEY {
            return;
        }
        let is_key = is_name_of_key(name);
        self.add(value, if is_key { Kind::Key } else { Kind::Setting });
    }
}

fn is_name_of_key(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    KEY_NAMES.iter().any(|word| name.contains(word))
}
