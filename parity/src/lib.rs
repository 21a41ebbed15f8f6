//! Judges GPU shading against an exact reference, and names what is wrong.
