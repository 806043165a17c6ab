/** What makes rows ready for an optimizer, on one machine or many: checks, scaling and orders. Not exported. */
@NullMarked
package dev.lockstep.prepare;

import org.jspecify.annotations.NullMarked;
