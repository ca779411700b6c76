//! Properties of every type of the gallery, in every dialect.

use contract_core::__private::{takes_in_one_pass, without_one_pass};
use contract_core::{Checked, Contract, Dialect, Extract, Layer};
use contract_tests::gallery::{Exhibit, Visitor, each};
use contract_tests::generate::{instance, mutate, spell};
use fastrand::Rng;
use serde_json::{Value, json};

fn validator(schema: &Value) -> jsonschema::Validator {
    jsonschema::options()
        .should_validate_formats(true)
        .build(schema)
        .unwrap()
}

/// Values of `T`, made by serde alone.
fn values<T: Exhibit>(name: &str, rng: &mut Rng) -> Vec<T> {
    let plain = T::schema(Dialect::Plain).unwrap();
    let validator = validator(&plain);
    let read = |_| {
        serde_json::from_value::<T>(
            Some(instance(&plain, &plain, 0, rng)).filter(|json| validator.is_valid(json))?,
        )
        .ok()
    };
    // An infinite `f32` has no JSON.
    let keeps =
        |value: &T| serde_json::from_value::<T>(json!(value)).is_ok_and(|again| again == *value);
    let valid = |value| {
        T::validate(value)
            .ok()
            .map(contract_core::Accepted::into_inner)
    };
    let values: Vec<_> = (0..400)
        .filter_map(read)
        .filter(keeps)
        .filter_map(valid)
        .take(20)
        .collect();
    assert!(values.len() >= 10, "{name}: only {} values", values.len());
    values
}

#[test]
fn schemas_match_their_snapshots() {
    struct Snapshots(usize);
    impl Visitor for Snapshots {
        fn visit<T: Exhibit>(&mut self, name: &'static str) {
            let line = |dialect: &Dialect| match T::schema(*dialect) {
                Ok(schema) => format!("{dialect}: {schema}\n"),
                Err(error) => format!("{dialect}: refused: {error}\n"),
            };
            let text: String = Dialect::ALL.iter().map(line).collect();
            insta::with_settings!({ omit_expression => true }, { insta::assert_snapshot!(name.replace(' ', "_"), text) });
            self.0 += 1;
        }
    }
    let mut snapshots = Snapshots(0);
    each(&mut snapshots);
    assert!(snapshots.0 >= 40 && Dialect::ALL.len() == 10);
}

#[test]
fn values_in_a_dialects_spelling_are_valid_and_come_back_equal() {
    struct RoundTrip(Rng);
    impl Visitor for RoundTrip {
        fn visit<T: Exhibit>(&mut self, name: &'static str) {
            let (values, plain) = (
                values::<T>(name, &mut self.0),
                T::schema(Dialect::Plain).unwrap(),
            );
            let runtime = Contract::new(plain.clone()).unwrap();
            for (dialect, schema) in Dialect::ALL
                .iter()
                .filter_map(|d| Some((*d, T::schema(*d).ok()?)))
            {
                let (validator, runtime_schema) =
                    (validator(&schema), runtime.schema(dialect).unwrap());
                let wrapped = |schema: &Value| schema["required"] == json!(["value"]);
                let spelled = |own: &Value, schema: &Value| {
                    let own = if wrapped(schema) {
                        json!({ "value": own })
                    } else {
                        own.clone()
                    };
                    spell(&own, schema, schema)
                        .unwrap_or_else(|| panic!("{name}, {dialect}: cannot spell {own}"))
                };
                for value in &values {
                    let reply = spelled(&json!(value), &schema);
                    assert!(validator.is_valid(&reply), "{name}, {dialect}: {reply}");
                    match T::check(&reply.to_string()) {
                        Ok(back) => assert_eq!(*back, *value, "{name}, {dialect}"),
                        Err(rejection) => {
                            assert_eq!(
                                rejection.violations()[0].code(),
                                "ambiguous",
                                "{name}: {reply}"
                            )
                        }
                    }
                    assert_eq!(
                        *T::checker()
                            .sent_as(dialect)
                            .check(&reply.to_string())
                            .unwrap(),
                        *value,
                        "{name}, {dialect}"
                    );

                    let reply = spelled(&json!(value), &runtime_schema).to_string();
                    let back = runtime.checker().sent_as(dialect).check(&reply);
                    let back = back.unwrap_or_else(|rejection| {
                        panic!("{name} at run time, {dialect}: {reply}: {rejection}")
                    });
                    assert_eq!(
                        serde_json::from_str::<T>(back.as_str()).unwrap(),
                        *value,
                        "{name} at run time, {dialect}"
                    );
                }
            }
        }
    }
    each(&mut RoundTrip(Rng::with_seed(1)));
}

/// Whether a finding of `lint` is about the place of a violation, or about a value that holds it.
///
/// A definition is reported at its first use only, so the paths are compared from the finding's
/// last named step on.
fn covers(finding: &str, violation: &str) -> bool {
    if finding == "$" {
        return violation.matches(['.', '[']).count() <= 1;
    }
    let finding: Vec<&str> = finding.split(['.', '[']).collect();
    let violation: Vec<&str> = violation.split(['.', '[']).collect();
    let named = finding.iter().rposition(|step| !step.starts_with('*'));
    let tail = &finding[named.unwrap_or(0)..];
    violation
        .windows(tail.len())
        .any(|steps| steps[0] == tail[0])
}

#[test]
fn a_finding_covers_only_its_own_place() {
    assert!(covers("$.lines[*]", "$.lines[2].qty"));
    assert!(covers("$.first.qty", "$.second.qty"));
    assert!(!covers("$.lines[*]", "$.total"));
    assert!(!covers("$.lines[*]", "$.lines"));
}

#[test]
fn a_valid_instance_is_rejected_only_for_what_lint_reports() {
    struct Instances(Rng, usize);
    impl Visitor for Instances {
        fn visit<T: Exhibit>(&mut self, name: &'static str) {
            for (dialect, schema) in Dialect::ALL
                .iter()
                .filter_map(|d| Some((*d, T::schema(*d).ok()?)))
            {
                let (validator, lint) = (validator(&schema), T::lint(dialect));
                let replies = (0..30)
                    .map(|_| instance(&schema, &schema, 0, &mut self.0))
                    .filter(|reply| validator.is_valid(reply));
                for reply in replies {
                    self.1 += 1;
                    let Err(rejection) = T::checker().sent_as(dialect).check(&reply.to_string())
                    else {
                        continue;
                    };
                    if rejection.layer() == Layer::Domain {
                        continue;
                    }
                    for violation in rejection.violations() {
                        let mut findings = lint.findings().iter();
                        let reported = findings.any(|found| covers(&found.path, violation.path()));
                        assert!(
                            reported || violation.code().starts_with("duplicate"),
                            "{name}: {reply}\n{rejection}\n{lint}"
                        );
                    }
                }
            }
        }
    }
    let mut instances = Instances(Rng::with_seed(2), 0);
    each(&mut instances);
    assert!(instances.1 > 10_000, "{}", instances.1);
}

#[test]
fn the_one_pass_and_the_full_reading_agree() {
    struct Agree {
        rng: Rng,
        one_pass: usize,
        rejected: usize,
    }
    impl Visitor for Agree {
        fn visit<T: Exhibit>(&mut self, name: &'static str) {
            let schemas: Vec<_> = [Dialect::Plain, Dialect::Plain, Dialect::OpenAi]
                .iter()
                .filter_map(|d| T::schema(*d).ok())
                .collect();
            for round in 0..600 {
                let schema = &schemas[round % schemas.len()];
                let reply = mutate(
                    &instance(schema, schema, 0, &mut self.rng),
                    [4, 12, 1000][round / 200],
                    &mut self.rng,
                );
                self.one_pass += usize::from(takes_in_one_pass::<T>(&reply));
                let ends = ["", " Done.", "json", "`", " {}", "\n</think>"];
                let reply = match ends.get(self.rng.usize(..24)) {
                    Some(end) => format!("So:\n```json\n{reply}\n```{end}"),
                    None => reply,
                };
                match (
                    T::check(&reply),
                    without_one_pass(T::checker()).check(&reply),
                ) {
                    (Ok(fast), Ok(full)) => assert_eq!(fast, full, "{name}: {reply}"),
                    (Err(fast), Err(full)) => {
                        assert_eq!(
                            (fast.layer(), fast.violations()),
                            (full.layer(), full.violations()),
                            "{name}: {reply}"
                        );
                        self.rejected += 1;
                    }
                    (fast, full) => panic!("{name}: {reply}\n{fast:?}\n{full:?}"),
                }
            }
        }
    }
    let mut agree = Agree {
        rng: Rng::with_seed(3),
        one_pass: 0,
        rejected: 0,
    };
    each(&mut agree);
    assert!(
        agree.one_pass > 5000 && agree.rejected > 5000,
        "{} {}",
        agree.one_pass,
        agree.rejected
    );
}

/// Set `INSTA_UPDATE=always` to rewrite the page.
#[test]
fn the_table_in_the_docs_is_current() {
    struct Table(String);
    impl Visitor for Table {
        fn visit<T: Exhibit>(&mut self, name: &'static str) {
            let cell = |dialect: &Dialect| {
                let Ok(schema) = T::schema(*dialect) else {
                    return "**no**".to_owned();
                };
                let (text, plain) = (
                    schema.to_string(),
                    T::schema(Dialect::Plain).unwrap().to_string(),
                );
                let described = |dialect| {
                    T::lint(dialect)
                        .findings()
                        .iter()
                        .filter(|f| f.severity == contract_core::Severity::Described)
                        .count()
                };
                let marks = [
                    ("w", schema["required"] == json!(["value"])),
                    (
                        "n",
                        text.matches("\"null\"").count() > plain.matches("\"null\"").count()
                            && !text.contains("\"additionalProperties\":true"),
                    ),
                    ("e", text.contains(r#"["key","value"]"#)),
                    ("t", text.contains("\"_0\"")),
                    ("j", text.contains("\"_json\"")),
                    ("d", described(*dialect) > 0),
                ];
                let marks: Vec<_> = marks
                    .iter()
                    .filter(|(_, has)| *has)
                    .map(|(mark, _)| *mark)
                    .collect();
                if marks.is_empty() {
                    "yes".to_owned()
                } else {
                    marks.join(" ")
                }
            };
            self.0 += &format!(
                "| {name} | {} |\n",
                Dialect::ALL
                    .iter()
                    .map(cell)
                    .collect::<Vec<_>>()
                    .join(" | ")
            );
        }
    }
    let names: Vec<_> = Dialect::ALL
        .iter()
        .map(|dialect| dialect.as_str())
        .collect();
    let mut table = Table(format!(
        "| Type | {} |\n|{}\n",
        names.join(" | "),
        "---|".repeat(names.len() + 1)
    ));
    each(&mut table);
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/cases/types-by-dialect.md");
    let page = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    let (prose, written) = page.split_at(page.find("| Type | openai").unwrap());
    if std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
        return std::fs::write(path, format!("{prose}{}", table.0)).unwrap();
    }
    assert_eq!(written, table.0);
}

#[test]
fn an_example_fits_the_schema_that_is_sent_and_reads_back_equal() {
    use contract_core::{Api, Prompt, Session};

    struct Examples(Rng);
    impl Visitor for Examples {
        fn visit<T: Exhibit>(&mut self, name: &'static str) {
            let values = values::<T>(name, &mut self.0);
            for dialect in [Dialect::OpenAi, Dialect::Anthropic, Dialect::LlamaCpp] {
                let Ok(schema) = T::schema(dialect) else {
                    continue;
                };
                let validator = validator(&schema);
                for value in &values[..5] {
                    let prompt = Prompt::new().example("Input", value).unwrap();
                    let session =
                        Session::new(T::checker(), (Api::Responses, dialect), "m", prompt);
                    let request = session
                        .unwrap_or_else(|error| panic!("{name}: {error}"))
                        .request();
                    let written = request["input"][1]["content"].as_str().unwrap();
                    assert!(
                        validator.is_valid(&written.parse().unwrap()),
                        "{name} in {dialect}: {written}"
                    );
                    let read = T::checker().sent_as(dialect).check(written).unwrap();
                    assert_eq!(&*read, value, "{name} in {dialect}");
                }
            }
        }
    }
    each(&mut Examples(Rng::with_seed(12)));
}

/// Whether `partial` shows nothing that `whole` does not have.
fn is_prefix(partial: &Value, whole: &Value) -> bool {
    match (partial, whole) {
        (Value::String(start), Value::String(all)) => all.starts_with(start),
        (Value::Array(start), Value::Array(all)) => {
            start.len() <= all.len() && start.iter().zip(all).all(|(a, b)| is_prefix(a, b))
        }
        (Value::Object(some), Value::Object(all)) => some
            .iter()
            .all(|(key, value)| all.get(key).is_some_and(|whole| is_prefix(value, whole))),
        _ => partial == whole,
    }
}

fn without_nulls(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(without_nulls).collect(),
        Value::Object(members) => {
            let kept = members.iter().filter(|(_, value)| !value.is_null());
            kept.map(|(key, value)| (key.clone(), without_nulls(value)))
                .collect()
        }
        other => other.clone(),
    }
}

#[test]
fn each_partial_is_a_prefix_of_the_final_value_and_the_last_is_all_of_it() {
    use contract_core::{LlmContract, Stream};

    struct Prefixes(Rng);
    impl Visitor for Prefixes {
        fn visit<T: Exhibit>(&mut self, name: &'static str) {
            let values: Vec<_> = values::<T>(name, &mut self.0).into_iter().take(3).collect();
            for dialect in [Dialect::Plain, Dialect::OpenAi] {
                let Ok(schema) = Vec::<T>::schema(dialect) else {
                    continue;
                };
                let mut written = json!(values);
                if dialect == Dialect::OpenAi {
                    written = spell(&json!({ "value": written }), &schema, &schema).unwrap();
                }
                let (mut stream, mut shown, mut seen) = (Stream::new(), None, Vec::new());
                let mut partials = Vec::<T>::checker().sent_as(dialect).partials();
                for piece in written.to_string().split_inclusive(|_| self.0.u8(..6) == 0) {
                    stream.feed_text(piece);
                    if partials.update(&stream, &mut shown) {
                        seen.push(without_nulls(&json!(shown)));
                    }
                }
                let last = seen.last().unwrap();
                assert!(
                    seen.iter().all(|partial| is_prefix(partial, last)),
                    "{name} in {dialect}"
                );
                if name != "sets" {
                    assert_eq!(*last, without_nulls(&json!(values)), "{name} in {dialect}");
                }
            }
        }
    }
    each(&mut Prefixes(Rng::with_seed(13)));
}

#[test]
fn a_stream_that_would_be_accepted_is_never_stopped() {
    use contract_core::{Api, Extract, Prompt, Session, Stream};

    struct Doomed(Rng, [usize; 2]);
    impl Visitor for Doomed {
        fn visit<T: Exhibit>(&mut self, name: &'static str) {
            let values = values::<T>(name, &mut self.0);
            for dialect in [Dialect::Plain, Dialect::OpenAi] {
                let checker = T::checker()
                    .extract(Extract::Off)
                    .repair(true)
                    .sent_as(dialect);
                let prompt = Prompt::new().stop_doomed_streams(true);
                let Ok(mut session) =
                    Session::new(checker.clone(), (Api::Chat, dialect), "m", prompt)
                else {
                    continue;
                };
                let schema = T::schema(dialect).unwrap();
                for value in &values {
                    let own = json!(value);
                    let wrapped = json!({ "value": own });
                    let spelled =
                        spell(&own, &schema, &schema).or_else(|| spell(&wrapped, &schema, &schema));
                    for written in [own, wrapped].into_iter().chain(spelled) {
                        let text = mutate(&written, 12, &mut self.0);
                        let mut stream = Stream::new();
                        let is_stopped = text.split_inclusive([',', '"']).any(|piece| {
                            stream.feed_text(piece);
                            session.is_doomed(&stream)
                        });
                        let is_accepted = checker.check(&text).is_ok();
                        assert!(!(is_stopped && is_accepted), "{name} in {dialect}: {text}");
                        self.1[0] += usize::from(is_stopped);
                        self.1[1] += usize::from(is_accepted);
                    }
                }
            }
        }
    }
    let mut doomed = Doomed(Rng::with_seed(13), [0, 0]);
    each(&mut doomed);
    assert!(doomed.1.iter().all(|&count| count > 1000), "{:?}", doomed.1);
}

#[test]
fn checked_agrees_with_the_check_from_text_and_from_a_value() {
    struct Agreement;
    impl Visitor for Agreement {
        fn visit<T: Exhibit>(&mut self, name: &'static str) {
            let mut rng = Rng::with_seed(14);
            let checker = T::checker().extract(Extract::Off);
            for value in values::<T>(name, &mut rng).iter().take(8) {
                let own = json!(value);
                let mutations = (0..12).map(|_| mutate(&own, 8, &mut rng));
                for text in mutations.chain([own.to_string()]) {
                    let parsed = serde_json::from_str::<Value>(&text);
                    // A framework's parser rounds such a number before `Checked` sees it.
                    let has_long_number = text
                        .split(|c: char| !c.is_ascii_digit() && c != '.')
                        .any(|digits| digits.len() > 15);
                    if has_long_number || text.contains("e6") || text.contains("e+6") {
                        continue;
                    }
                    // With `arbitrary_precision`, serde_json hands such an object on as a number.
                    if text.contains("$serde_json::private::Number") {
                        continue;
                    }
                    let from_text = serde_json::from_str::<Checked<T>>(&text).ok();
                    assert_eq!(
                        from_text.as_deref(),
                        checker.check(&text).ok().as_deref(),
                        "{name}: {text}"
                    );
                    let Ok(parsed) = parsed else { continue };
                    let expected = checker.check(&parsed.to_string()).ok();
                    let from_value = serde_json::from_value::<Checked<T>>(parsed).ok();
                    assert_eq!(from_value.as_deref(), expected.as_deref(), "{name}: {text}");
                }
            }
        }
    }
    each(&mut Agreement);
}
