//! The lantern command: is this GPU shading right, and if not, what is wrong?.
