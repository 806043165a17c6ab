package dev.lockstep.data;

/** The type of a row's values, or of the weights that dense rows train. */
public enum Precision {
    /** 64 bits. */
    DOUBLE,
    /** 32 bits: half the bytes to read and twice the lanes. */
    FLOAT
}
