//! The verdict's parts, asked about plain numbers.

#![cfg(test)]

mod numbers;
mod scale;
mod trial;
mod values;
