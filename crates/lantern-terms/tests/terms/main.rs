//! Linking users' WGSL, and judging it on every adapter of this machine.

#![cfg(test)]

mod against;
mod brdf;
mod domain;
mod linking;
mod maps;
mod pictures;
mod seeded;
mod support;
