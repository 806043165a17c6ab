/** Training on whole data sets: scaling, orders, passes and metrics. */
@NullMarked
package dev.lockstep.fit;

import org.jspecify.annotations.NullMarked;
