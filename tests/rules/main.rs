//! The rules and the parsers, with no process and no disk: as timelines, and as seeded properties.

mod breaks;
mod calls;
mod counting;
mod delivery;
mod desk;
mod filter;
mod links;
mod microbreaks;
mod network;
mod observation;
mod parsers;
mod phrases;
mod properties;
mod reminding;
mod watching;

/// The same cases on every run. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` turn these tests into a fuzzer.
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    let config = Config { failure_persistence: None, ..Config::default() };
    if config.rng_seed == RngSeed::Random {
        Config { rng_seed: RngSeed::Fixed(90), ..config }
    } else {
        config
    }
}

#[test]
fn no_files_of_the_rules_depend_on_each_other() {
    let paths = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src/rules")).unwrap().flatten();
    let read_module = |entry: std::fs::DirEntry| {
        let name = entry.path().file_stem().unwrap().to_string_lossy().into_owned();
        (name, std::fs::read_to_string(entry.path()).unwrap())
    };
    let mut modules = Vec::from_iter(paths.map(read_module));
    assert!(
        modules
            .iter()
            .all(|(_, source)| !source.contains("use super::{") && !source.contains("use crate::rules"))
    );
    // Those that import none of the rest are taken away, until only cycles are left.
    let imports = |source: &str, name: &str| {
        [':', ';'].iter().any(|end| source.contains(&format!("super::{name}{end}")))
    };
    while let Some(index) =
        modules.iter().position(|(_, source)| !modules.iter().any(|(name, _)| imports(source, name)))
    {
        modules.remove(index);
    }
    assert_eq!(Vec::from_iter(modules.iter().map(|module| &module.0)), [""; 0]);
}
