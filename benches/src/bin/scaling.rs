//! How the time of awkward input grows at ten times the size.

use contract_benches::{awkward, race, work};

fn main() {
    println!(
        "| Input | Bytes | Verdict | Time, ms | Times that of a tenth |\n|---|--:|---|--:|--:|"
    );
    for case in awkward::all() {
        let [small, large] = [1, 10].map(case.input);
        let times = race(
            9,
            &mut [work(|| (case.check)(&small)), work(|| (case.check)(&large))],
        );
        let (verdict, ratio) = ((case.check)(&large), times[1] / times[0]);
        println!(
            "| {} | {} | {verdict} | {:.1} | {ratio:.1} |",
            case.name,
            large.len(),
            times[1] * 1e3
        );
    }
}
