//! Turns glTF models into Lantern's scenes.
