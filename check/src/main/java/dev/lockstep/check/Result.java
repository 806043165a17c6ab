package dev.lockstep.check;

/**
 * One entry of JMH's JSON.
 *
 * @param position counts from 1 among the entries of its list that have the same key and settings
 */
record Result(Key key, Measurement measurement, int position) {}
