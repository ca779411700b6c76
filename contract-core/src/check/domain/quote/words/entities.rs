//! Reads a character that is written as an entity of HTML.

use unicode_normalization::char::compose;

/// The names of entities, which spaces part, and their characters in the same order.
const NAMED: [(&str, &str); 5] = [
    ("amp lt gt quot apos", "&<>\"'"),
    (
        "nbsp ensp emsp thinsp shy",
        "\u{a0}\u{2002}\u{2003}\u{2009}\u{ad}",
    ),
    (
        "minus ndash mdash hellip lsquo rsquo ldquo rdquo bdquo laquo raquo",
        "−–—…‘’“”„«»",
    ),
    (
        "euro pound yen cent copy reg trade deg sect times middot bull",
        "€£¥¢©®™°§×·•",
    ),
    ("szlig aelig AElig oelig OElig oslash Oslash", "ßæÆœŒøØ"),
];

/// After a letter, each of these names that letter with an accent, as in `&uuml;`.
const ACCENTS: (&str, &str) = (
    "grave acute circ tilde uml ring caron cedil",
    "\u{300}\u{301}\u{302}\u{303}\u{308}\u{30a}\u{30c}\u{327}",
);

/// Reads the character that `text` starts with, which may be written as an entity, and its length.
pub(super) fn first_character(text: &str) -> Option<(char, usize)> {
    let first = text.chars().next()?;
    entity(text).or(Some((first, first.len_utf8())))
}

/// Reads the entity that `text` starts with, if we know it, and gives its character and its length.
pub(crate) fn entity(text: &str) -> Option<(char, usize)> {
    let name = entity_name(text)?;
    let look_up = |(names, characters): (&str, &str), name| {
        (characters.chars()).nth(names.split(' ').position(|it| it == name)?)
    };
    let character = match name.strip_prefix('#') {
        Some(number) => match number.strip_prefix(['x', 'X']) {
            Some(digits) => by_code(digits, 16)?,
            None => by_code(number, 10)?,
        },
        None => (NAMED.into_iter().find_map(|list| look_up(list, name)))
            .or_else(|| compose(name.chars().next()?, look_up(ACCENTS, &name[1..])?))?,
    };
    Some((character, name.len() + 2))
}

/// Gives what stands between the `&` and the `;` of an entity, known or not.
pub(super) fn entity_name(text: &str) -> Option<&str> {
    let rest = text.strip_prefix('&')?;
    let is_end = |byte: u8| !byte.is_ascii_alphanumeric() && byte != b'#';
    let (name, rest) = rest.split_at(rest.bytes().take("#x0010ffff;".len()).position(is_end)?);
    rest.starts_with(';').then_some(name)
}

fn by_code(digits: &str, radix: u32) -> Option<char> {
    char::from_u32(u32::from_str_radix(digits, radix).ok()?).filter(|_| !digits.starts_with('+'))
}
