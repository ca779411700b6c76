//! Peak heap use. It is a program of its own because counting slows the allocator.

use contract_benches::replies::{Region, region};
use contract_benches::{awkward, quotes};
use contract_core::LlmContract;

#[global_allocator]
static HEAP: peak_alloc::PeakAlloc = peak_alloc::PeakAlloc;

fn peak<T>(run: impl FnOnce() -> T) -> f64 {
    HEAP.reset_peak_usage();
    let before = HEAP.current_usage();
    std::hint::black_box(run());
    (HEAP.peak_usage() - before) as f64
}

fn main() {
    let list = region(2900).to_string();
    let floor = peak(|| serde_json::from_str::<Region>(&list).unwrap());
    println!(
        "Accepting the 1 MB list: {:.2} times the floor\n",
        peak(|| Region::check(&list).unwrap()) / floor
    );
    println!("| Input | Peak, times the input |\n|---|--:|");
    for case in awkward::all() {
        let input = (case.input)(10);
        println!(
            "| {} | {:.1} |",
            case.name,
            peak(|| (case.check)(&input)) / input.len() as f64
        );
    }
    println!(
        "\n| Quotes | Peak, times the source and reply | Times that of a tenth |\n|---|--:|--:|"
    );
    for case in quotes::all() {
        let [small, large] = [1, 10].map(|scale| case.input(scale));
        let [least, most] = [&small, &large].map(|input| peak(|| input.check()));
        println!(
            "| {} | {:.1} | {:.1} |",
            case.name,
            most / large.bytes() as f64,
            most / least
        );
    }
}
