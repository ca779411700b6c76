//! Seeded generators. They read only a schema's JSON, and share no code with the crate under test.

use fastrand::Rng;
use serde_json::{Map, Value, json};

fn list<'a>(schema: &'a Value, keyword: &str) -> &'a [Value] {
    schema[keyword].as_array().map_or(&[], Vec::as_slice)
}

fn resolve<'a>(schema: &'a Value, root: &'a Value) -> &'a Value {
    schema["$ref"]
        .as_str()
        .and_then(|target| root.pointer(&target[1..]))
        .map_or(schema, |target| resolve(target, root))
}

/// Strings for a schema whose text has the word before them.
const STRINGS: [(&str, &[&str]); 20] = [
    ("JSON text", &["null", "1.5", "\"x\"", "[1, {\"a\": true}]"]),
    ("ULID", &["01ARZ3NDEKTSV4RRFFQ69G5FAV"]),
    (".0 +01", &["2026-03-01 09:30:00.25 +01:00:00"]),
    ("01 09:30", &["2026-03-01 09:30:00.0"]),
    ("09:30:00.0", &["09:30:00.0", "23:59:59.5"]),
    ("a colon and a port", &["10.0.0.1:80", "10.0.0.1"]),
    ("Paris", &["2026-03-01T09:00:00+00:00[UTC]"]),
    ("duration", &["PT1H30M"]),
    (
        "date-time",
        &["2026-03-01T09:00:00Z", "2026-03-01T09:00:00.25+02:00"],
    ),
    (")T(", &["2026-03-01T09:00:00", "2026-02-31T09:00:00"]),
    ("date", &["2026-03-01", "2024-02-29"]),
    ("[0-5][0-9]", &["09:30:00", "23:59:59.5"]),
    ("uuid", &["67e55044-10b1-426f-9247-bb680e5fe0c8"]),
    ("uri", &["https://example.com/a?b=c"]),
    ("ipv6", &["::1"]),
    ("ipv4", &["10.0.0.1"]),
    ("IPv4", &["10.0.0.1", "::1", "nowhere"]),
    (
        "28 digits",
        &[
            "12.50",
            "0.01",
            "-3",
            "12345678901234567.89",
            "1234567890123456789012345678901234",
        ],
    ),
    ("[A-Z]{2}", &["AB-1234", "ZZ-0000"]),
    ("B-", &["AB-1234"]),
];

fn string(schema: &Value, rng: &mut Rng) -> Value {
    let text = schema.to_string();
    let any: &[&str] = if text.contains("\"maxLength\":1}") || text.contains("at most 1 char") {
        &["a", "é"]
    } else {
        &["a", "b", "1f", "value", "two words", "\"é\"\n\\ {[`"]
    };
    let pool = STRINGS
        .iter()
        .find(|(word, _)| text.contains(word))
        .map_or(any, |(_, pool)| pool);
    pool[rng.usize(..pool.len())].into()
}

/// An instance that is likely to be valid.
pub fn instance(schema: &Value, root: &Value, depth: usize, rng: &mut Rng) -> Value {
    let schema = resolve(schema, root);
    let pick = |options: &[Value], rng: &mut Rng| options[rng.usize(..options.len())].clone();
    let count = |rng: &mut Rng| if depth > 4 { 0 } else { rng.usize(..3) };
    match (schema["type"].as_str(), list(schema, "anyOf")) {
        _ if depth > 12 => Value::Null,
        _ if !list(schema, "enum").is_empty() => pick(list(schema, "enum"), rng),
        (_, [first, .., last]) if depth > 4 => instance(
            if last["type"] == "null" { last } else { first },
            root,
            depth,
            rng,
        ),
        (_, branches @ [_, ..]) => instance(&pick(branches, rng), root, depth, rng),
        (Some("null"), _) => Value::Null,
        (Some("boolean"), _) => rng.bool().into(),
        (Some("integer"), _) if rng.u8(..4) == 0 => {
            let end = |keyword, beyond: i64| schema.get(keyword).cloned().unwrap_or(beyond.into());
            pick(
                &[end("minimum", i64::MIN), end("maximum", i64::MAX), 0.into()],
                rng,
            )
        }
        (Some("integer"), _) => rng.u8(1..=5).into(),
        (Some("number"), _) => pick(
            &[
                json!(0.5),
                json!(0.1),
                json!(0),
                json!(0.25),
                json!(-2),
                json!(1e60),
            ],
            rng,
        ),
        (Some("string"), _) => string(schema, rng),
        (Some("array"), _) if schema.get("prefixItems").is_some() => list(schema, "prefixItems")
            .iter()
            .map(|item| instance(item, root, depth + 1, rng))
            .collect(),
        (Some("array"), _) => {
            let count = count(rng).max(schema["minItems"].as_u64().unwrap_or(0).min(3) as usize);
            (0..count)
                .map(|_| instance(&schema["items"], root, depth + 1, rng))
                .collect()
        }
        (Some(_), _) => {
            let mut object = Map::new();
            for (name, property) in schema["properties"].as_object().into_iter().flatten() {
                if list(schema, "required").contains(&json!(name)) || (depth < 5 && rng.bool()) {
                    object.insert(name.clone(), instance(property, root, depth + 1, rng));
                }
            }
            for _ in 0..if schema["additionalProperties"].is_object() {
                count(rng)
            } else {
                0
            } {
                let names = &schema["propertyNames"];
                let key = match list(names, "enum") {
                    [] if names["pattern"]
                        .as_str()
                        .is_some_and(|pattern| pattern.contains("[1-9]")) =>
                    {
                        json!(rng.u8(..).to_string())
                    }
                    [] => string(names, rng),
                    options => pick(options, rng),
                };
                let value = instance(&schema["additionalProperties"], root, depth + 1, rng);
                object.insert(key.as_str().unwrap_or_default().to_owned(), value);
            }
            object.into()
        }
        (None, _) => pick(
            &[
                json!(null),
                json!(1.5),
                json!("x"),
                json!([1, { "a": true }]),
                json!({ "value": 1 }),
            ],
            rng,
        ),
    }
}

/// A type's own JSON, rewritten in the spellings that a dialect's schema asks for; `None` if it has another shape.
pub fn spell(value: &Value, schema: &Value, root: &Value) -> Option<Value> {
    let schema = resolve(schema, root);
    if schema.get("anyOf").is_some() {
        return list(schema, "anyOf")
            .iter()
            .find_map(|branch| spell(value, branch, root));
    } else if schema.get("enum").is_some() {
        return list(schema, "enum").contains(value).then(|| value.clone());
    }
    let properties = &schema["properties"];
    if properties.get("_json").is_some() {
        return Some(json!({ "_json": value.to_string() }));
    }
    if properties.get("_other_keys").is_some() && value.get("_other_keys").is_none() {
        let members = value.as_object()?.clone().into_iter();
        let (mut named, others): (Map<_, _>, Map<_, _>) =
            members.partition(|(name, _)| properties.get(name).is_some());
        named.insert("_other_keys".to_owned(), others.into());
        return spell(&named.into(), schema, root);
    }
    match (schema["type"].as_str(), value) {
        (Some("array"), Value::Object(map)) => {
            let entry = &schema["items"]["properties"];
            let key = |key: &str| {
                if entry["key"]["type"] == "integer" {
                    key.parse().ok()
                } else {
                    Some(json!(key))
                }
            };
            entry.get("key")?;
            map.iter()
                .map(|(name, value)| {
                    Some(
                        json!({ "key": key(name)?, "value": spell(value, &entry["value"], root)? }),
                    )
                })
                .collect()
        }
        (Some("array"), Value::Array(items)) => {
            let each = |(index, item)| {
                spell(
                    item,
                    list(schema, "prefixItems")
                        .get(index)
                        .unwrap_or(&schema["items"]),
                    root,
                )
            };
            items.iter().enumerate().map(each).collect()
        }
        (Some("object"), Value::Array(items)) => {
            let each = |(index, item)| {
                Some((
                    format!("_{index}"),
                    spell(item, properties.get(format!("_{index}"))?, root)?,
                ))
            };
            items
                .iter()
                .enumerate()
                .map(each)
                .collect::<Option<Map<_, _>>>()
                .filter(|map| !map.is_empty())
                .map(Value::from)
        }
        (Some("object"), Value::Object(map)) => {
            let mut out = Map::new();
            for (name, value) in map {
                let others = schema
                    .get("additionalProperties")
                    .filter(|others| **others != false);
                let property = properties.get(name).or(others)?;
                let set_to_null = json!({ "$ref": "#/$defs/SetToNull" });
                if value.is_null() && list(property, "anyOf").contains(&set_to_null) {
                    out.insert(name.clone(), json!({ "_json": "null" }));
                    continue;
                }
                match spell(value, property, root) {
                    Some(spelled) => drop(out.insert(name.clone(), spelled)),
                    None if value.is_null() => {}
                    None => return None,
                }
            }
            for name in list(schema, "required")
                .iter()
                .filter_map(Value::as_str)
                .filter(|name| !map.contains_key(*name))
            {
                out.insert(
                    name.to_owned(),
                    spell(&Value::Null, &properties[name], root)?,
                );
            }
            Some(out.into())
        }
        (None, _)
        | (Some("null"), Value::Null)
        | (Some("boolean"), Value::Bool(_))
        | (Some("string"), Value::String(_)) => Some(value.clone()),
        (Some("integer" | "number"), Value::Number(_)) => Some(value.clone()),
        _ => None,
    }
}

/// `value` as text, with each part changed at the given odds into something that a lax reader might take.
pub fn mutate(value: &Value, odds: u32, rng: &mut Rng) -> String {
    const OTHERS: [&str; 18] = [
        "null",
        "true",
        "0",
        "-0",
        "-1",
        "3.0",
        "1e2",
        "2.5",
        "256",
        "1e60",
        "1e999",
        "18446744073709551616",
        "\"3\"",
        "\"\"",
        "\"\\ud800\"",
        "[]",
        "{}",
        "{\"$serde_json::private::Number\":\"1\"}",
    ];
    let change = (rng.u32(..odds) == 0).then(|| rng.u8(..6));
    let mut parts: Vec<String> = match value {
        Value::Array(items) => items.iter().map(|item| mutate(item, odds, rng)).collect(),
        Value::Object(map) if change == Some(5) => {
            return mutate(&map.values().cloned().collect(), odds, rng);
        }
        Value::Object(map) => {
            let mut member = |(key, value): (&String, &Value)| {
                let key = [
                    key.clone(),
                    format!("0{key}"),
                    format!("+{key}"),
                    "name".to_owned(),
                ][if rng.u32(..odds * 4) == 0 {
                    rng.usize(1..4)
                } else {
                    0
                }]
                .clone();
                format!("{}:{}", json!(key), mutate(value, odds, rng))
            };
            map.iter().map(&mut member).collect()
        }
        Value::String(text) if change == Some(1) => return format!("{{{}:null}}", json!(text)),
        Value::String(text) if change == Some(2) => return json!(format!(" {text}")).to_string(),
        _ if change.is_none() => return value.to_string(),
        _ => Vec::new(),
    };
    match change {
        None => {}
        Some(1) if !parts.is_empty() => parts.push(parts[rng.usize(..parts.len())].clone()),
        Some(2) if !parts.is_empty() => drop(parts.remove(rng.usize(..parts.len()))),
        Some(3) if !parts.is_empty() => rng.shuffle(&mut parts),
        Some(4) if value.is_object() => parts.push("\"extra\":1".to_owned()),
        Some(_) => return OTHERS[rng.usize(..OTHERS.len())].to_owned(),
    }
    if value.is_object() {
        format!("{{{}}}", parts.join(","))
    } else {
        format!("[{}]", parts.join(","))
    }
}
