//! Embeds the `references` folder afresh whenever a file in it comes, goes or changes.

fn main() {
    println!("cargo::rerun-if-changed=references");
}
