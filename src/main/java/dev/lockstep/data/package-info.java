/** Blocks of rows, and the LIBSVM reader. */
@NullMarked
package dev.lockstep.data;

import org.jspecify.annotations.NullMarked;
