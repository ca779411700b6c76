//! `ask`, against a server on loopback.

use contract_tests::server::{Answer, Server};
use serde_json::json;

use crate::{Folder, GOOD, Run};

fn ask(answers: impl IntoIterator<Item = Answer>, options: &str) -> Run {
    let url = Server::start(answers).url;
    Folder::new().run(
        &format!("ask --schema order.yaml --provider openai --model m --base-url {url} {options}"),
        "",
    )
}

pub(crate) fn says(text: &str) -> Answer {
    Answer::ok(
        json!({ "choices": [{ "message": { "content": text }, "finish_reason": "stop" }] })
            .to_string(),
    )
}

#[test]
fn it_asks_again_and_prints_the_value() {
    assert_eq!(
        ask([says("{}"), says(GOOD)], "Order")
            .says(0, &["2 times"])
            .out,
        format!("{GOOD}\n")
    );
    let verdict = ask([says("{}"), says(GOOD)], "--json --retries 0 Order")
        .says(1, &[])
        .json();
    assert_eq!(
        (&verdict["reject_layer"], &verdict["validation_attempts"]),
        (&json!("schema"), &json!(1))
    );
}

#[test]
fn a_wrong_key_is_named_and_not_shown() {
    let run = ask(
        [Answer::Reply(
            401,
            String::new(),
            br#"{"error": "bad key sk-0123456789"}"#.into(),
        )],
        "Order",
    );
    assert!(
        !run.says(1, &["rejected[provider]", "401"])
            .err
            .contains("0123456789")
    );
}

#[test]
fn flags_add_a_header_a_field_a_dialect_and_a_file() {
    let server = Server::start([says(GOOD)]);
    let line = format!(
        "ask --schema order.yaml --provider openrouter --model m --base-url {} Order",
        server.url
    );
    let folder = Folder::new().with("a.pdf", "%PDF-1.7");
    let flags = r#"--header x-team:a:b --header X-Team:c --field seed=7 --field user=ada --field provider.zdr=true --dialect gemini --attach a.pdf"#;
    folder.run(&format!("{line} {flags}"), "").says(0, &[]);
    let request = server.requests().remove(0);
    assert!(request.headers.contains(&"x-team: a:b, c".to_owned()));
    assert_eq!(
        (&request.body["seed"], &request.body["user"]),
        (&json!(7), &json!("ada"))
    );
    assert_eq!(
        request.body["provider"],
        json!({ "require_parameters": true, "zdr": true })
    );
    assert_eq!(request.body["messages"][0]["content"][0]["type"], "file");

    for (flag, words) in [
        ("--header sk-secret", "NAME: VALUE"),
        ("--field a={", "is not JSON"),
        ("--attach nothing.png", "cannot attach nothing.png"),
        ("--attach order.yaml", "attachment 1 is not"),
    ] {
        assert!(
            !folder
                .run(&format!("{line} {flag}"), "")
                .says(2, &[words])
                .err
                .contains("secret")
        );
    }
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn it_asks_the_gateway_of_the_shell_on_a_machine_with_no_ca_certificates() {
    let server = Server::start([says(GOOD)]);
    let folder = Folder::new().with("empty.pem", "");
    std::fs::create_dir(folder.0.path().join("no-roots")).unwrap();
    let mut command = folder.command(
        "ask --schema order.yaml --provider openai --model m Order",
        "",
    );
    command
        .env("SSL_CERT_FILE", "empty.pem")
        .env("SSL_CERT_DIR", "no-roots");
    // If the variable were passed over, this proxy would keep the request on this machine.
    command
        .env("OPENAI_BASE_URL", &server.url)
        .env("HTTPS_PROXY", &server.url);
    let output = command.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    assert_eq!(server.requests()[0].path, "/v1/chat/completions");
}

#[test]
fn a_key_from_the_environment_crosses_no_network_as_plain_http() {
    // The server is the proxy, so nothing is ever sent to the host that is named.
    let server = Server::start([says(GOOD)]);
    let folder = Folder::new();
    let run = |flags: &str| {
        let line = "ask --schema order.yaml --provider openai --model m --base-url http://box.test";
        let mut command = folder.command(&format!("{line} {flags}Order"), "");
        command.env("HTTP_PROXY", &server.url);
        command.output().unwrap()
    };
    let refused = run("");
    let message = String::from_utf8(refused.stderr).unwrap();
    assert!(
        message.contains("OPENAI_API_KEY is not sent over plain HTTP"),
        "{message}"
    );
    assert_eq!(
        (refused.status.code(), server.requests().len()),
        (Some(2), 0)
    );

    assert!(run("--header Authorization:mine ").status.success());
    let headers = server.requests()[0].headers.concat();
    assert!(headers.contains("authorization: mine") && !headers.contains("sk-"));
}

#[test]
fn it_mends_a_list_and_warns_of_what_the_retry_lost() {
    let fee = json!({ "type": ["integer", "null"], "maximum": 10 });
    let item =
        json!({ "type": "object", "properties": { "id": { "type": "string" }, "fee": fee } });
    let schema = json!({ "type": "array", "items": item }).to_string();
    let run = |options: &str| {
        let server = Server::start([
            says(r#"{"value": [{"id":"a","fee":1}, {"id":"b","fee":50}, {"id":"c","fee":60}]}"#),
            says(r#"{"value": [{"id":"c","fee":null}]}"#),
        ]);
        let model = format!("--provider openai --model m --base-url {}", server.url);
        let folder = Folder::new().with("fees.json", &schema);
        folder.run(&format!("ask --schema fees.json {model} {options}"), "")
    };
    run("Fees").says(0, &["warning: $[1]: was", "warning: $[1].fee: had"]);
    let verdict = run("--json Fees").says(0, &[]).json();
    assert_eq!(verdict["value"][0], json!({ "id": "a", "fee": 1 }));
    assert_eq!(verdict["value"][1]["id"], "c");
    assert_eq!(verdict["warnings"][0]["code"], "item_vanished");
    assert_eq!(verdict["warnings"][1]["code"], "became_null");
}
