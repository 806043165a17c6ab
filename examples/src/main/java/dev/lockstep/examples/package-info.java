/** Short programs from which the manual takes its snippets. */
@NullMarked
package dev.lockstep.examples;

import org.jspecify.annotations.NullMarked;
