/** The regression check. It works on any JMH suite, and ships as a jar of its own. */
@NullMarked
package dev.lockstep.check;

import org.jspecify.annotations.NullMarked;
