#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| contract_tests::laws::quotes(input));
