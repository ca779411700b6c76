//! `ask --inputs`, against a server on loopback.

use std::process::Stdio;

use contract_tests::rows;
use contract_tests::server::{Answer, Server};

use crate::ask::says;
use crate::{Folder, TRIPS};

const NONE: &str = r#"{"city": null}"#;

fn line(server: &Server, options: &str) -> String {
    let url = &server.url;
    format!(
        "ask --schema trip.yaml --provider openai --model m --base-url {url} --inputs trips.jsonl --json {options}"
    )
}

#[test]
fn each_row_gets_its_verdict_in_order_with_its_own_source() {
    let server = Server::start([says(r#"{"city": "Rome"}"#)]);
    let folder = Folder::new();
    let run = folder.run(&line(&server, "--retries 0 --examples trips.jsonl"), "");
    let verdicts = rows(&run.says(1, &["1 accepted, 3 rejected"]).out);
    let brief: Vec<_> = verdicts
        .iter()
        .map(|row| format!("{} {}", row["id"], row["ok"]))
        .collect();
    assert_eq!(brief.join(" "), r#""a" false "b" false "c" true "d" false"#);
    assert_eq!(
        server.requests()[0].body["messages"][1]["content"],
        r#"{"city":"Oslo"}"#
    );
    assert_eq!(
        folder
            .run("score - --labels trips.jsonl --json", &run.out)
            .json()["right"],
        1
    );

    // The run is over, so the same command asks afresh.
    folder.run(&line(&server, "--retries 0 --examples trips.jsonl"), "");
    assert_eq!(server.requests().len(), 8);
}

#[test]
fn it_goes_on_past_a_failed_row_and_then_asks_only_that() {
    let server = Server::start([
        says(NONE),
        Answer::Reply(400, String::new(), Vec::new()),
        says(NONE),
    ]);
    let folder = Folder::new();
    let first = folder.run(&line(&server, "--jobs 1"), "");
    assert_eq!(
        rows(&first.says(1, &["failed on 1"]).out)[1]["reject_layer"],
        "provider"
    );
    let second = folder.run(&line(&server, "--jobs 1"), "");
    assert_eq!(
        (
            rows(&second.says(0, &["resuming: 3"]).out).len(),
            server.requests().len()
        ),
        (4, 5)
    );
}

#[test]
fn a_killed_run_resumes_without_paying_twice() {
    let server = Server::start([says(NONE), says(NONE), Answer::Stall, says(NONE)]);
    let folder = Folder::new();
    let mut child = folder
        .command(&line(&server, "--jobs 1"), "")
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    while server.requests().len() < 3 {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    folder
        .run(&line(&server, "--jobs 1"), "")
        .says(2, &["another run"]);
    child.kill().and_then(|()| child.wait()).unwrap();

    // Other settings give other verdicts, so they share nothing with the killed run.
    folder
        .run(&line(&server, "--system Brief"), "")
        .says(0, &["4 accepted"]);
    assert_eq!(server.requests().len(), 7);
    let run = folder.run(&line(&server, "--jobs 2"), "");
    assert_eq!(
        (
            rows(&run.says(0, &["resuming: 2"]).out).len(),
            server.requests().len()
        ),
        (4, 9)
    );
}

#[test]
fn a_broken_line_is_named_and_a_wrong_setting_sends_nothing() {
    let server = Server::start([says(NONE)]);
    let folder = Folder::new().with("trips.jsonl", format!("{{\"id\": 1}}\n{TRIPS}"));
    folder
        .run(&line(&server, "--mode tool --min-probability 0.5"), "")
        .says(2, &["no probabilities"]);
    assert!(server.requests().is_empty());
    let run = folder.run(&line(&server, "--jobs 3"), "");
    assert_eq!(
        rows(&run.says(2, &["trips.jsonl:1", "no `input`"]).out).len(),
        4
    );
}
