//! `schema` and `lint`.

use crate::Folder;

#[test]
fn a_schema_is_written_in_each_form() {
    let write = |options| Folder::new().run(&format!("schema order.yaml --for {options}"), "");
    assert_eq!(write("OpenAI").json()["additionalProperties"], false);
    assert_eq!(
        write("openai --as request --api responses").json()["text"]["format"]["strict"],
        true
    );
    assert_eq!(write("anthropic --as tool").json()["name"], "Order");
    write("plain --as prompt").says(0, &["\"quantity\": integer"]);
    write("claude").says(2, &["anthropic"]);
}

#[test]
fn what_a_dialect_cannot_express_is_exit_1() {
    let tree =
        "{type: object, required: [kids], properties: {kids: {type: array, items: {$ref: '#'}}}}";
    let folder = Folder::new().with("tree.yaml", tree);
    folder
        .run("schema tree.yaml --for anthropic", "")
        .says(1, &["recurs", "$.kids"]);
    folder
        .run("lint tree.yaml", "")
        .says(1, &["openai: accepted", "anthropic: refused"]);
    folder
        .run("lint tree.yaml --for openai", "")
        .says(0, &["of 5000 properties"]);
    folder
        .run("lint order.yaml --for anthropic", "")
        .says(0, &["in description: $.quantity"]);
}
