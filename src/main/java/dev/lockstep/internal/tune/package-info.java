/** The self-tuning learner: it scales rows as they come, steps a bank's lanes on them, and predicts by the best of those. */
@NullMarked
package dev.lockstep.internal.tune;

import org.jspecify.annotations.NullMarked;
