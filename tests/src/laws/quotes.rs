use contract_core::LlmContract;
use serde::Deserialize;
use serde_json::json;

#[derive(Debug, Deserialize, LlmContract)]
#[contract(context = str)]
struct Quotes {
    #[invariant(each(quote_of = ctx), warn)]
    words: Vec<String>,
    #[invariant(each(quote_of = ctx), warn)]
    floats: Vec<f64>,
    #[invariant(each(quote_of = ctx), warn)]
    short_floats: Vec<f32>,
    #[invariant(each(quote_of = ctx), warn)]
    counts: Vec<u32>,
    #[invariant(each(quote_of = ctx), warn)]
    dates: Vec<chrono::NaiveDate>,
}

/// The first byte picks a locale, and the rest is a source. No rule panics, each place is a piece of
/// the source, and a number and a date that stand apart at its end are found there.
pub fn quotes(input: &[u8]) {
    let Some((pick, text)) = input.split_first() else {
        return;
    };
    let text = String::from_utf8_lossy(text);
    let source = format!("{text}\n\nIt has 86420975 (and so on) as of 2931-07-19.");
    let locales = ["", "en-US", "de", "fr", "es", "pt", "it", "nl", "da", "ja"];
    let checker = match locales[usize::from(*pick) % locales.len()] {
        "" => Quotes::checker(),
        locale => Quotes::checker().locale(locale),
    };
    let words = text
        .split(' ')
        .filter(|word| word.chars().all(char::is_alphanumeric));
    let runs = text.split(|c: char| !c.is_ascii_digit());
    let counts = runs.filter_map(|run| run.parse::<u32>().ok()).take(8);
    let counts = Vec::from_iter([86_420_975].into_iter().chain(counts));
    let floats = Vec::from_iter(
        counts
            .iter()
            .flat_map(|&it| [f64::from(it) / 8.0, -f64::from(it)]),
    );
    let reply = json!({
        "words": Vec::from_iter(words.take(8)),
        "floats": floats,
        "short_floats": floats,
        "counts": counts,
        "dates": ["2931-07-19", "2026-03-04"],
    });
    // A reply that has debris in a word is rejected before any rule runs.
    let accepted = match checker.context(source.as_str()).check(&reply.to_string()) {
        Err(rejection) if rejection.layer() == contract_core::Layer::Schema => return,
        verdict => verdict.expect("rules that only warn reject nothing"),
    };
    for quote in accepted.quotes() {
        assert!(source.get(quote.range()).is_some_and(|it| !it.is_empty()));
    }
    for path in ["$.counts[0]", "$.dates[0]"] {
        assert!(accepted.quotes().iter().any(|quote| quote.path() == path));
    }
    let Quotes {
        words,
        floats,
        short_floats,
        counts,
        dates,
    } = &*accepted;
    let values = words.len() + floats.len() + short_floats.len() + counts.len() + dates.len();
    assert_eq!(accepted.quotes().len() + accepted.warnings().len(), values);
}
