/** Curves as SVG. */
@NullMarked
package dev.lockstep.plot;

import org.jspecify.annotations.NullMarked;
