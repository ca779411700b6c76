//! What must hold for any input. The fuzz targets call these, and tests keep the inputs that once broke them.

mod quotes;

use contract_core::__private::without_one_pass;
use contract_core::{
    Api, Completion, Contract, Dialect, Extract, Layer, LlmContract, State, Stream,
};
use serde_json::Value;

use crate::gallery::{Exhibit, Line, Visitor, each, size};
use crate::generate::instance;
pub use quotes::quotes;

fn validator(schema: &Value) -> Option<jsonschema::Validator> {
    jsonschema::options()
        .offline()
        .should_validate_formats(true)
        .build(schema)
        .ok()
}

/// The first byte picks a type of the gallery. Both readings agree, and an accepted value fits its schema.
/// No proper prefix of an object or an array is accepted.
pub fn extraction(input: &[u8]) {
    struct Check<'a>(usize, &'a str);
    impl Visitor for Check<'_> {
        fn visit<T: Exhibit>(&mut self, name: &'static str) {
            self.0 = self.0.wrapping_sub(1);
            if self.0 != usize::MAX {
                return;
            }
            match (
                T::check(self.1),
                without_one_pass(T::checker()).check(self.1),
            ) {
                (Ok(fast), Ok(full)) => {
                    assert_eq!(fast, full, "{name}");
                    let written = serde_json::to_string(&fast).expect("JSON");
                    let contract =
                        Contract::new(T::schema(Dialect::Plain).expect("a schema")).expect("valid");
                    // A run-time schema refuses wide integers, and chrono writes a leap second as no schema has it.
                    let fits = contract
                        .check(&written)
                        .err()
                        .filter(|why| why.layer() != Layer::Parse);
                    assert!(
                        fits.is_none() || written.contains(":60"),
                        "{name}: {written}: {fits:?}"
                    );
                }
                (Err(fast), Err(full)) => {
                    assert_eq!(
                        (fast.layer(), fast.feedback()),
                        (full.layer(), full.feedback()),
                        "{name}"
                    );
                }
                (fast, full) => panic!("{name}: {fast:?}, {full:?}"),
            }
        }
    }
    let Some((pick, Ok(text))) = input
        .split_first()
        .map(|(pick, text)| (pick, str::from_utf8(text)))
    else {
        return;
    };
    each(&mut Check(usize::from(*pick) % size(), text));
    let json = text.trim();
    if json.starts_with(['{', '[']) && serde_json::from_str::<Value>(json).is_ok() {
        for cut in (0..json.len())
            .filter_map(|end| json.get(..end))
            .rev()
            .take(64)
        {
            for reply in [cut.to_owned(), format!("So:\n```json\n{cut}")] {
                assert!(
                    Value::checker()
                        .repair(true)
                        .extract(Extract::First)
                        .check(&reply)
                        .is_err(),
                    "{reply}"
                );
            }
        }
    }
}

/// Repair never changes valid JSON, and what it gives is JSON.
pub fn repair(input: &[u8]) {
    let Ok(text) = str::from_utf8(input) else {
        return;
    };
    let any = Contract::new(Value::Bool(true)).expect("valid");
    for mode in [Extract::Off, Extract::Auto] {
        let [strict, mended] =
            [false, true].map(|repair| any.checker().extract(mode).repair(repair).check(text));
        match (strict, mended) {
            (Ok(strict), mended) => assert_eq!(mended.expect("accepted").as_str(), strict.as_str()),
            (Err(_), Ok(mended)) => {
                assert!(!mended.repairs().is_empty());
                let again = any.checker().extract(Extract::Off).check(mended.as_str());
                assert_eq!(again.expect("JSON").as_str(), mended.as_str());
            }
            _ => {}
        }
    }
}

/// A body gives the same reading whole, and in pieces of the size in its first byte. Its calls are sound.
pub fn streams(input: &[u8]) {
    let Some((size, body)) = input.split_first() else {
        return;
    };
    let mut stream = Stream::new();
    body.chunks(usize::from(size % 16) + 1)
        .for_each(|piece| stream.feed(piece));
    let reading = |completion: Completion| {
        let calls: Vec<_> = completion
            .calls()
            .iter()
            .map(|c| [c.name(), c.arguments()].map(str::to_owned))
            .collect();
        crate::gateway::assert_calls_are_sound(&completion);
        let accepted = Value::checker().check_completion(&completion).is_ok();
        assert!(!accepted || completion.state() == State::Complete);
        (
            completion.state(),
            completion.text().to_owned(),
            calls,
            completion.turn(),
            accepted,
        )
    };
    assert_eq!(reading(stream.finish()), reading(Completion::read(body)));
}

/// A preview is always JSON. Once an array is whole, its preview and its elements are the array's own.
pub fn previews(input: &[u8]) {
    let Ok(text) = str::from_utf8(input) else {
        return;
    };
    let (mut stream, mut elements, mut taken) =
        (Stream::new(), Value::checker().elements(), Vec::new());
    let mut lines = Line::checker().elements().in_field("items");
    for piece in text.split_inclusive(|_| true) {
        stream.feed_text(piece);
        taken.extend(
            elements
                .take(&stream)
                .into_iter()
                .map(|item| item.ok().map(|item| item.into_inner())),
        );
        assert!(
            lines
                .take(&stream)
                .iter()
                .flatten()
                .all(|line| (1..=9).contains(&line.qty))
        );
        if let Some(preview) = stream.preview() {
            assert!(
                serde_json::from_str::<serde::de::IgnoredAny>(preview.as_str()).is_ok(),
                "{}",
                *preview
            );
        }
    }
    if let Ok(Value::Array(items)) = Value::checker()
        .extract(Extract::Off)
        .check(text)
        .map(|value| value.into_inner())
    {
        assert_eq!(taken, items.iter().cloned().map(Some).collect::<Vec<_>>());
        assert_eq!(
            stream.preview().map(|preview| preview.to_value()),
            Some(items.into())
        );
    }
}

/// Each dialect writes a valid schema or refuses. What is accepted of its instances fits the schema that was given.
pub fn dialects(input: &[u8]) {
    let Ok(given) = serde_json::from_slice::<Value>(input) else {
        return;
    };
    let Ok(contract) = Contract::new(given.clone()) else {
        return;
    };
    assert!(!contract.prompt().is_empty() && contract.schema_hash().len() == 64);
    assert!(
        contract
            .warnings()
            .iter()
            .all(|warning| warning.fix.is_some())
    );
    let (judge, mut rng) = (validator(&given), fastrand::Rng::with_seed(1));
    for &dialect in Dialect::ALL {
        let Ok(schema) = contract.schema(dialect) else {
            assert!(!contract.lint(dialect).is_ok());
            continue;
        };
        assert!(validator(&schema).is_some(), "{dialect}: {schema}");
        if let Ok(tool) = contract.tool((Api::Chat, dialect)) {
            let arguments = &tool["function"]["parameters"];
            assert!(validator(arguments).is_some(), "{dialect}: {tool}");
            assert_eq!(arguments["type"], "object", "{dialect}: {tool}");
        }
        // The generator reads only what strict dialects write.
        if !matches!(
            dialect,
            Dialect::OpenAi | Dialect::Anthropic | Dialect::Gemini
        ) {
            continue;
        }
        let reply = instance(&schema, &schema, 0, &mut rng).to_string();
        if let (Ok(value), Some(judge)) =
            (contract.checker().sent_as(dialect).check(&reply), &judge)
        {
            assert!(judge.is_valid(&value.to_value()), "{dialect}: {reply}");
        }
    }
}
