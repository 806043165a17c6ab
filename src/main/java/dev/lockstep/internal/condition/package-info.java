/**
 * Linear maps of the columns: the scaling, in which penalties are defined, and the preconditioner. It also holds the
 * trainer's tuned constants.
 */
package dev.lockstep.internal.condition;
