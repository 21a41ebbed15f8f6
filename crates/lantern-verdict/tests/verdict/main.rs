//! The verdict's parts, asked about plain numbers.

#![cfg(test)]

mod scale;
mod trial;
mod values;
