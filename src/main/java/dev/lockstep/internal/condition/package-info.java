/** Linear maps of the columns: the scale, which gives a penalty its meaning, and the preconditioner. Also the trainer's tuned constants. */
package dev.lockstep.internal.condition;
