/** Spark ML estimators that train a shard on each partition, and merge. */
@NullMarked
package dev.lockstep.spark;

import org.jspecify.annotations.NullMarked;
