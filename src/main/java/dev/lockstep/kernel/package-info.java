/** The fused step of averaged SGD, and the sweeps that it is made of, on your own arrays. Every call is checked, and none allocates. */
@NullMarked
package dev.lockstep.kernel;

import org.jspecify.annotations.NullMarked;
