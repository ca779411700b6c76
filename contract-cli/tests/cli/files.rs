//! Files as people save them.

use crate::{Folder, GOOD, ORDER, ORDERS, STEPS};

#[test]
fn each_way_of_saving_gives_the_clean_files_result() {
    let ways: [fn(&str) -> Vec<u8>; 6] = [
        |text| format!("\u{feff}{text}").into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| {
            format!("\u{feff}{}", text.replace('\n', "\r\n"))
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect()
        },
        |text| {
            format!("\u{feff}{text}")
                .encode_utf16()
                .flat_map(u16::to_be_bytes)
                .collect()
        },
        |text| format!("\n{}\n \n", text.replace('\n', "\n\n")).into(),
        |text| text.trim_end().into(),
    ];
    let reply = format!("Voilà:\n```json\n{GOOD}\n```\n");
    let json = Folder::new().run("schema order.yaml --for plain", "").out;
    let files = [
        ("order.yaml", ORDER),
        ("order.json", &json),
        ("orders.jsonl", ORDERS),
        ("steps.yaml", STEPS),
        ("reply", &reply),
        ("grade", "{\"grade\": 8}\n"),
    ];
    let results = |save: fn(&str) -> Vec<u8>| {
        let folder = files.iter().fold(Folder::new(), |folder, (name, text)| {
            folder.with(name, save(text))
        });
        [
            "check --schema order.yaml reply",
            "eval orders.jsonl --schema order.json",
            "gate steps.yaml --step review grade",
        ]
        .map(|line| folder.run(line, ""))
    };
    let clean = results(|text| text.into());
    assert!(clean.iter().all(|run| run.code == 0));
    ways.into_iter()
        .for_each(|way| assert_eq!(results(way), clean));
}

#[test]
fn another_encoding_is_named() {
    Folder::new()
        .run("check --schema order.yaml", b"Voil\xe0 {}")
        .says(2, &["not UTF-8"]);
}

#[test]
fn half_a_surrogate_pair_is_not_text() {
    let folder = Folder::new().with("any.json", r#"{"type": "string"}"#);
    let check = |units: &[u16]| {
        let units = [&[0xfeff, 0x22], units, &[0x22]].concat();
        folder.run(
            "check --schema any.json",
            units
                .into_iter()
                .flat_map(u16::to_le_bytes)
                .collect::<Vec<_>>(),
        )
    };
    assert_eq!(check(&[0xd83d, 0xde00]).says(0, &[]).out, "\"😀\"\n");
    assert_eq!(check(&[0xfffd]).says(0, &[]).out, "\"\u{fffd}\"\n");
    check(&[0xd83d]).says(2, &["UTF-16"]);
    check(&[0xde00]).says(2, &["UTF-16"]);
}

#[test]
fn a_reply_past_the_limit_is_never_cut_to_fit() {
    let folder = Folder::new().with("any.json", r#"{"type": "integer"}"#);
    for limit in [0, 4] {
        for length in [1, 4, 5, 15] {
            let text = format!("\u{feff}{}", "1".repeat(length));
            let utf16 = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
            for bytes in [text.into_bytes(), utf16] {
                let run = folder.run(
                    &format!("check --schema any.json --max-bytes {limit}"),
                    bytes,
                );
                run.says(i32::from(length > limit), &[]);
            }
        }
    }
}
