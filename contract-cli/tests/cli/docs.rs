//! The examples of the guide print what it shows, and exit with the code that it shows.

use crate::Folder;

#[test]
fn console_examples_are_true() {
    let folder = Folder::new()
        .with(
            "reply.txt",
            include_str!("../../../examples/files/reply.txt"),
        )
        .with(
            "quoted.txt",
            include_str!("../../../examples/files/quoted.txt"),
        )
        .with(
            "review.txt",
            include_str!("../../../examples/files/review.txt"),
        );
    let page = include_str!("../../../docs/guide.md").replace("\r\n", "\n");
    let blocks = page
        .split("```console\n")
        .skip(1)
        .map(|rest| rest.split("```").next().unwrap());
    let examples: Vec<_> = blocks
        .flat_map(|block| block.split("$ llm-contract ").skip(1))
        .collect();
    assert!(!examples.is_empty());
    for example in examples {
        let (line, shown) = example.split_once('\n').unwrap();
        // An example that shows no exit code must succeed.
        let (out, code) = shown.split_once("$ echo $?\n").unwrap_or((shown, "0"));
        let run = folder.run(line, "");
        assert_eq!(run.out, out, "{line}");
        assert_eq!(run.code.to_string(), code.trim_end(), "{line}");
    }
}
