/** JMH suites, their baselines, and the command that runs and tabulates them. */
@NullMarked
package dev.lockstep.bench;

import org.jspecify.annotations.NullMarked;
