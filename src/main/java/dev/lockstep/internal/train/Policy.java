package dev.lockstep.internal.train;

import dev.lockstep.data.Order;
import dev.lockstep.data.Precision;
import dev.lockstep.internal.condition.Constants;
import dev.lockstep.internal.condition.Preconditioner;
import dev.lockstep.internal.condition.Scaling;
import dev.lockstep.internal.engine.rule.Averaging;
import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.Fourier;
import dev.lockstep.internal.solve.Coordinates;
import java.util.Objects;
import java.util.function.Supplier;

/** Chooses the settings that the options leave open and that depend only on the number and shape of the rows. */
final class Policy {
    final Preparation preparation;
    final Options options;
    final Source source;
    final Method method;
    final boolean streams;

    Policy(Preparation preparation, Source source) {
        this.preparation = preparation;
        this.source = source;
        options = preparation.options;
        method = new Method(options);
        streams = source.size() == Source.UNKNOWN;
    }

    /** Whether Newton's method is cheap: the loss is smooth, the Hessian is small, and there are no RBF features. */
    boolean isNarrow() {
        return options.isSmooth()
                && !options.kernel
                && new Coordinates(preparation.classes.outputs(), preparation.scale.features, true).size()
                        <= Constants.NARROW;
    }

    /**
     * Whether to choose a ridge penalty. With over two rows per column, users expect a regression to be unpenalised.
     * Two rows or fewer cannot separate noise from signal.
     */
    boolean choosesRidge() {
        long rows = source.size() + preparation.earlierRows;
        return !options.l2Given
                && options.l1 == 0
                && !options.intervals
                && (options.loss.isClassification() || (rows > 2 && rows <= 2L * preparation.scale.features));
    }

    /** Sampling by norm keeps a regression's updates bounded. Adaptive steps and RBF features do that already. */
    Order order() {
        Order usual =
                options.loss.isClassification() || options.adapts() || options.kernel ? Order.SHUFFLE : Order.NORM;
        return streams ? Order.GIVEN : Objects.requireNonNullElse(options.order, usual);
    }

    double shardSize() {
        return (double) source.size() / source.shards();
    }

    /**
     * Returns the number of passes for a given step size. It aims at 10⁷ steps, 10⁶ with RBF features, or 1.5 million
     * per shard on a cluster. A resumed run makes as many passes as the earlier rows had.
     */
    int plannedPasses() {
        double wanted = source.isRemote() ? 1.5e6 / shardSize() : (options.kernel ? 1e6 : 1e7) / (double) source.size();
        double usual = source.isRemote() ? Math.max(2, Math.min(100, wanted)) : Math.max(5, Math.min(50, wanted));
        double asBefore =
                Math.max(1, Math.rint((double) preparation.findings.steps / (double) preparation.earlierRows));
        return options.passes.orElse(streams ? 1 : (int) (preparation.earlier != null ? asBefore : usual));
    }

    /** Returns the number of passes that gives each shard at least this many steps. */
    int passesFor(double steps) {
        return (int) Math.max(1, Math.ceil(steps / shardSize()));
    }

    /**
     * Returns the number of passes that are cheap enough to need no other limit. RBF features are computed in vector
     * code, so four of them count as one entry.
     */
    int cheapPasses() {
        double rowLength =
                options.kernel ? preparation.width() / 4.0 : source.statistics().rowLength();
        return (int) (Constants.MOST_WORK
                / ((double) source.size() * (Constants.ROW_OVERHEAD + rowLength * preparation.classes.outputs())));
    }

    int mostPasses(Round.Part part) {
        int usual = Math.max(
                part == Round.Part.ALL ? Constants.MOST_PASSES : Constants.MOST_VALIDATED_PASSES, cheapPasses());
        return options.passes.orElse(options.passLimit.orElse(usual));
    }

    /** Returns the passes that were given, or else the wanted ones up to the limit. */
    int passes(int wanted) {
        return options.passes.orElse(Math.min(wanted, options.passLimit.orElse(wanted)));
    }

    /**
     * The default is the uniform average over the second half of a shard's steps. Streams, acceleration and RBF
     * features use the linear average, which forgets the start without knowing the run's length and suits few passes.
     */
    Averaging averaging(double steps) {
        boolean linear = streams || options.accelerated || options.kernel;
        long half = linear || source.isRemote() ? 0 : (long) steps / 2;
        return Objects.requireNonNullElse(
                options.average, new Averaging(linear ? Averaging.Kind.LINEAR : Averaging.Kind.UNIFORM, 1, half));
    }

    Sampling sampling() {
        double rows = (double) source.size(),
                share = Math.min(rows < Constants.SMALL_TABLE ? 0.2 : 0.1, Constants.MOST_VALIDATION_ROWS / rows);
        double size = isNarrow()
                ? 0
                : Math.min(
                        Constants.SAMPLE_ROWS,
                        Constants.SAMPLE_VALUES / source.statistics().rowLength());
        return new Sampling(Math.min(1, Math.max(Constants.SMALL_SAMPLE, size) / rows), share, options.seed);
    }

    /** Tells the source to store its rows in the map's coordinates, in a layout that suits this many passes. */
    void arrange(Scaling map, int width, double heldShare, int passes) {
        boolean mayBeDense = options.isSoftmax() || (double) source.size() * width * passes >= Constants.VECTOR_WORK;
        Precision precision = options.intervals ? Precision.DOUBLE : options.precision;
        boolean shuffled = options.order != Order.GIVEN;
        source.arrange(new Arrangement(
                map,
                preparation.rbfMap,
                width,
                precision,
                mayBeDense,
                shuffled,
                options.intercept,
                heldShare,
                options.seed));
    }

    /** Chooses the RBF map from an unscaled sample, unless there is a map already. */
    void chooseRbfMap(Supplier<Block> drawn) {
        if (options.kernel && preparation.rbfMap == null) {
            Block sample = drawn.get();
            // A single outlier must not scale the rest of its column down to nearly a constant.
            Preconditioner.resistOutliers(
                    preparation.scale,
                    sample,
                    j -> options.scale && preparation.scale.share(j, source.statistics()) >= Constants.FREQUENT);
            Fourier map = preparation.newRbfMap();
            preparation.rbfMap = options.bandwidth.isPresent() ? map : new Bandwidth(preparation, map, sample).choose();
        }
    }

    Scaling preconditioner(Block sample, boolean scalesRareUp) {
        boolean shrinksTails = options.isSoftmax() && !isNarrow() && !options.intervals;
        return Preconditioner.of(
                preparation.scale,
                source.statistics(),
                sample,
                options.intercept,
                options.loss.isClassification(),
                scalesRareUp,
                shrinksTails);
    }
}
