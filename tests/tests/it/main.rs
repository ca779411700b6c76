//! Tests of the libraries through their public API, as one binary so that they link once.

mod client;
mod client_settings;
mod decoys;
mod dialects;
mod envelopes;
mod extraction;
mod gallery;
mod gates;
mod hashes;
mod imports;
mod invariants;
mod local_model;
mod marks;
mod nested_rules;
mod oracle;
mod order;
mod readings;
mod requests;
mod retry;
mod rule_faults;
mod runtime;
mod sdk;
mod streams;
mod tools;
mod types;
mod wrappers;
