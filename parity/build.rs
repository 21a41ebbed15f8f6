//! Embeds the `cases` folder afresh whenever a file in it comes, goes or changes.

fn main() {
    println!("cargo::rerun-if-changed=cases");
}
