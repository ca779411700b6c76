use super::fold::MAY_BEGIN;
use super::{Mentions, Needle, Words};

const PIECES: [&str; 36] = [
    "a", "a", "a", "b", "A", "é", "e\u{301}", "ﬁ", "fi", "東", "1", "250", ",", ".", "…", "-", "–",
    " ", " ", " ", "\n", "-\n", "\u{ad}", "’", "*", "**", "_", "\\", "`", "~~", "&amp;", "@",
    "://", "🇸", "ב", "²",
];

/// The index may only save time: trying each place in turn must give the same places.
#[test]
fn the_index_agrees_with_a_naive_search() {
    let mut seed = 7_u64;
    let mut below = move |count: usize| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (seed >> 33) as usize % count
    };
    let mut found = 0;
    for round in 0..30 {
        let kinds = if round % 3 == 0 { 22 } else { PIECES.len() };
        let pieces = Vec::from_iter((0..1500).map(|_| PIECES[below(kinds)]));
        let source = pieces.concat();
        let words = Words::read(&source, &Mentions::read(&source, None));
        for _ in 0..60 {
            let start = below(pieces.len() - 6);
            let value = pieces[start..=start + below(6)].concat();
            let value = value.replace(["-\n", "*", "\u{ad}", "\n"][below(4)], "");
            let Some(needle) = Needle::new(&value) else {
                continue;
            };
            let from = below(source.len() / 2);
            let within = from..from + below(source.len());
            let naive: Vec<_> = (words.folded.text.char_indices())
                .filter(|(at, c)| words.folded.has(*at, MAY_BEGIN) && !c.is_whitespace())
                .filter_map(|(at, _)| needle.place_at(&words.folded, at))
                .filter(|place| within.start <= place.start && place.end <= within.end)
                .collect();
            assert!(
                naive
                    .iter()
                    .all(|place| source.get(place.clone()).is_some())
            );
            assert_eq!(
                words.next(&needle, within),
                naive.first().cloned(),
                "{value:?}"
            );
            found += usize::from(!naive.is_empty());
        }
    }
    assert!(found > 300, "{found}");
}
