//! The rules of docs/architecture.md that the compiler does not keep.

use std::fs;
use std::path::{Path, PathBuf};

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The path and text of each source file below `folder`.
fn sources(folder: &Path) -> Vec<(PathBuf, String)> {
    let mut found = Vec::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            found.extend(sources(&path));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            found.push((path.clone(), fs::read_to_string(path).unwrap()));
        }
    }
    found
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// The names in each statement or path that begins with `prefix`.
fn names_after<'a>(text: &'a str, prefix: &'a str) -> impl Iterator<Item = &'a str> {
    text.split(prefix).skip(1).flat_map(|rest| {
        let list = rest.strip_prefix('{').and_then(|list| list.split('}').next());
        words(list.unwrap_or(rest)).take(if list.is_some() { usize::MAX } else { 1 })
    })
}

#[test]
fn the_built_in_policies_use_only_what_the_library_exports() {
    let manifest = fs::read_to_string(root().join("crates/policies/Cargo.toml")).unwrap();
    let own_crates = manifest.lines().filter(|line| line.starts_with("makespan-"));
    assert_eq!(Vec::from_iter(own_crates), ["makespan-broker.workspace = true"]);

    let library = fs::read_to_string(root().join("src/lib.rs")).unwrap();
    let exported = Vec::from_iter(names_after(&library, "pub use makespan_broker::"));
    let mut used = 0;
    for (path, text) in sources(&root().join("crates/policies/src")) {
        for name in names_after(&text, "makespan_broker::") {
            assert!(exported.contains(&name), "{} uses `{name}`", path.display());
            used += 1;
        }
    }
    assert!(used > 50, "only {used} names were found");
}

#[test]
fn each_module_of_the_engine_uses_only_those_before_it() {
    let folder = root().join("crates/engine/src");
    let front_page = fs::read_to_string(folder.join("lib.rs")).unwrap();
    let list = front_page.split("uses only those before it:").nth(1).unwrap();
    let order = Vec::from_iter(words(list.split('.').next().unwrap()));
    for (path, text) in sources(&folder) {
        let module = words(path.strip_prefix(&folder).unwrap().to_str().unwrap()).next().unwrap();
        if module != "lib" {
            let place = order.iter().position(|&listed| listed == module).expect(module);
            for name in names_after(&text, "crate::") {
                assert!(order[..place].contains(&name), "{} uses `{name}`", path.display());
            }
        }
    }
}
