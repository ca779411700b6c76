//! The examples of the docs print what the docs show.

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
    for page in [
        include_str!("../../../docs/command-line.md"),
        include_str!("../../../docs/gates.md"),
    ] {
        let page = page.replace("\r\n", "\n");
        let blocks = page
            .split("```console\n")
            .skip(1)
            .map(|rest| rest.split("```").next().unwrap());
        let examples: Vec<_> = blocks
            .flat_map(|block| block.split("$ llm-contract ").skip(1))
            .collect();
        assert!(!examples.is_empty());
        for (line, shown) in examples
            .iter()
            .map(|example| example.split_once('\n').unwrap())
        {
            assert_eq!(folder.run(line, "").out, shown, "{line}");
        }
    }
}
