/** Checked, allocation-free primitives on caller-owned arrays, for those who bring their own optimizer. */
@NullMarked
package dev.lockstep.kernel;

import org.jspecify.annotations.NullMarked;
