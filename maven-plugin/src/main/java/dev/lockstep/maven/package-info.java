/** Maven goals for the regression check. */
@NullMarked
package dev.lockstep.maven;

import org.jspecify.annotations.NullMarked;
