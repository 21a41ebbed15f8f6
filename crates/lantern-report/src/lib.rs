//! Lantern's report formats, baselines and shards.
