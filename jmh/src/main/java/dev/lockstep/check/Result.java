package dev.lockstep.check;

/** One entry of JMH's JSON. */
record Result(Key key, Measurement measurement) {}
