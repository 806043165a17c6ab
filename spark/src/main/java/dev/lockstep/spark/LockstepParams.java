package dev.lockstep.spark;

import dev.lockstep.internal.engine.rule.Richardson;
import org.apache.spark.ml.param.BooleanParam;
import org.apache.spark.ml.param.DoubleParam;
import org.apache.spark.ml.param.IntParam;
import org.apache.spark.ml.param.LongParam;
import org.apache.spark.ml.param.Param;
import org.apache.spark.ml.param.ParamValidators;
import org.apache.spark.ml.param.Params;

/**
 * The params of both estimators and their models, besides the columns that Spark's predictors all have. A setter takes O(1),
 * returns this stage, and throws {@link IllegalArgumentException} on a bad value. As with any Spark stage, one thread at a
 * time may change it.
 *
 * @param <T> the stage's own class
 */
public interface LockstepParams<T extends LockstepParams<T>> extends Params {
    // Spark finds params by reflection and compares them by owner and name, so they need no fields.

    /** The column of row weights; by default none. Only their ratios count. */
    default Param<String> weightCol() {
        return new Param<>(uid(), "weightCol", "the column of row weights", String.class);
    }

    /** λ in the penalty λ(α‖θ‖₁ + (1 − α)‖θ‖²/2); 0 by default. As in Spark, least squares divides the L2 part by the label's standard deviation. */
    default DoubleParam regParam() {
        return new DoubleParam(this, "regParam", "the penalty", ParamValidators.inRange(0, Double.MAX_VALUE));
    }

    /** α in that penalty, from 0, the default, to 1. Any L1 part makes weights exactly 0, and allows no extrapolation and no third class. */
    default DoubleParam elasticNetParam() {
        return new DoubleParam(
                this, "elasticNetParam", "the share of L1 in the penalty", ParamValidators.inRange(0, 1));
    }

    /** The step size for the scaled features; 0, the default, chooses it on a sample of the rows. */
    default DoubleParam stepSize() {
        return new DoubleParam(
                this, "stepSize", "the step size, or 0 to derive it", ParamValidators.inRange(0, Double.MAX_VALUE));
    }

    /** The number of chains to extrapolate from, 1 to 3; by default 3 for two classes with no L1, and otherwise 1. */
    default IntParam richardson() {
        return new IntParam(
                this, "richardson", "the chains to extrapolate from", ParamValidators.inRange(1, Richardson.MOST));
    }

    /** The most passes of SGD; a set step makes all of them. 0, the default, makes as many as the rows need, or 2 to 100 if the step is set. */
    default IntParam maxIter() {
        return new IntParam(this, "maxIter", "the most passes of SGD, or 0 to derive it", ParamValidators.gtEq(0));
    }

    /** Whether to fit an intercept; true by default. */
    default BooleanParam fitIntercept() {
        return new BooleanParam(this, "fitIntercept", "whether to fit an intercept");
    }

    /** Whether the penalty applies to the coefficients of columns that are divided by their standard deviations; true by default. The model is in the rows' own units either way. */
    default BooleanParam standardization() {
        return new BooleanParam(this, "standardization", "whether to standardise the columns");
    }

    /** Whether to assign the rows to shards at random; true by default. Only shuffled data may do without. */
    default BooleanParam repartition() {
        return new BooleanParam(this, "repartition", "whether to assign the rows to shards at random");
    }

    /** The number of shards; 0, the default, means one a core, or more if the rows need them, but no more than the data has partitions. */
    default IntParam numShards() {
        return new IntParam(
                this,
                "numShards",
                "the number of shards, or 0 to follow the cluster",
                ParamValidators.inRange(0, FitParams.MOST_SHARDS));
    }

    /** The seed of all random choices; 0 by default. */
    default LongParam seed() {
        return new LongParam(this, "seed", "the seed of all random choices");
    }

    /** Sets {@link #weightCol}. */
    default T setWeightCol(String value) {
        return FitParams.set(this, weightCol(), value);
    }

    /** Sets {@link #regParam}. */
    default T setRegParam(double value) {
        return FitParams.set(this, regParam(), value);
    }

    /** Sets {@link #elasticNetParam}. */
    default T setElasticNetParam(double value) {
        return FitParams.set(this, elasticNetParam(), value);
    }

    /** Sets {@link #stepSize}. */
    default T setStepSize(double value) {
        return FitParams.set(this, stepSize(), value);
    }

    /** Sets {@link #richardson}. */
    default T setRichardson(int value) {
        return FitParams.set(this, richardson(), value);
    }

    /** Sets {@link #maxIter}. */
    default T setMaxIter(int value) {
        return FitParams.set(this, maxIter(), value);
    }

    /** Sets {@link #fitIntercept}. */
    default T setFitIntercept(boolean value) {
        return FitParams.set(this, fitIntercept(), value);
    }

    /** Sets {@link #standardization}. */
    default T setStandardization(boolean value) {
        return FitParams.set(this, standardization(), value);
    }

    /** Sets {@link #repartition}. */
    default T setRepartition(boolean value) {
        return FitParams.set(this, repartition(), value);
    }

    /** Sets {@link #numShards}. */
    default T setNumShards(int value) {
        return FitParams.set(this, numShards(), value);
    }

    /** Sets {@link #seed}. */
    default T setSeed(long value) {
        return FitParams.set(this, seed(), value);
    }
}
