package dev.lockstep.internal.condition;

/** The numbers that the trainer was tuned to, each with its reason. Limits of size and of rounding stand beside their code. {@code jmh/train_record.py} shows what a change to one does. */
public final class Constants {
    private Constants() {}

    /** A problem of up to so many weights is narrow. Factoring its Hessian then takes about a tenth of a second. */
    public static final int NARROW = 1200;

    /** The sample has at most so many rows and values, so that the race costs less than a pass over a large table. */
    public static final int SAMPLE_ROWS = 1 << 14, SAMPLE_VALUES = 1 << 21;

    /** It has at least so many, and no more where Newton's method will mend what the race gets wrong. */
    public static final int SMALL_SAMPLE = 2048;

    /** Below this share of non-zeros the data is like text, and standardising would let common words swamp a row. */
    static final double TEXT_DENSITY = 0.05;

    /** From this share of non-zeros on, dense rows train faster than sparse ones. */
    static final double DENSE_STORAGE = 0.3;

    /** Quartiles and correlations are taken on so many rows of the sample, or four for each column. They need only be right within a factor. */
    static final int FEW_ROWS = 255;

    /** Outliers have set a deviation that is so many times what the quartiles suggest. Skewed columns stay under it. */
    static final double INFLATED = 8;

    /** The rarest column counts as having this share of the mean column's non-zeros, so that one row cannot get a huge step. */
    static final double RAREST = 1e-3;

    /** So many columns, each in this share of the rows or more, are decorrelated. That costs the square of their number. */
    public static final int MOST_DECORRELATED = 256;

    public static final double FREQUENT = 0.1;

    /** A row with a larger scaled value is weighed down there, or one outlier in two features would make them look collinear. */
    static final double FAR_OUT = 8;

    /** A column is collinear if the others leave less than this share of it. SGD would need over 64 times the steps for the rest. */
    static final double COLLINEAR = 1.0 / 8;

    /** The race tries so many steps that double, and ranks them on at least so many rows. */
    public static final int RACED_STEPS = 8, RACE_ROWS = 1024;

    /** A classifier's largest γR² in the race. Least squares diverges past 1, but a bounded slope allows more. */
    public static final double LARGEST_STEP = 32;

    /** The largest adaptive step, in units of the one that would fit a row at its first sight. */
    public static final double LARGEST_ADAPTIVE_STEP = 32;

    /** Lifting rare columns must win the race by this factor, as it overfits later than the race can show. */
    public static final double LIFT_MARGIN = 1.05;

    /** A classifier's rows count in full up to so many times R², whatever the step. Damping them would bias the optimum. */
    public static final double UNDAMPED = 8;

    /** Past so many weights, reading out a model costs more than its steps, so the race tries half as many. */
    public static final int MANY_WEIGHTS = 1 << 17;

    /** A shorter round is mostly noise. A cluster's rounds are so many times as long, since each merge is a job. */
    public static final int LEAST_STEPS = 1 << 12, CLUSTER_FACTOR = 32;

    /** Passes are cheap up to so many multiply-adds in all, which take under a second. Visiting a row costs as much as so many more. */
    public static final int MOST_WORK = 1 << 28, ROW_OVERHEAD = 32;

    /** Rounds end after so many passes, or fewer if they are only to find where to stop, unless more are cheap. A run that needs more says so. */
    public static final int MOST_PASSES = 64, MOST_VALIDATED_PASSES = 16;

    /** A tenth of the rows validate, or a fifth of a small table, but no more than are needed to see a gain of 1%. */
    public static final int SMALL_TABLE = 5000, FEWEST_VALIDATION_ROWS = 4, MOST_VALIDATION_ROWS = 1 << 14;

    /** Validation rows that are under this share of all are not worth training again for. */
    public static final double SPARE_ROWS = 0.05;

    /** A round that gains less than this share ends the rounds, since the next would gain less in twice the time. */
    public static final double SMALL_GAIN = 0.005;

    /** The more the passes so far have cost, the more a round must gain, up to so many times that. */
    public static final double IMPATIENCE = 3;

    /** A gain that ends them where nothing follows the rounds, and there is nothing to overfit. */
    public static final double TINY_GAIN = 2e-4;

    /** Rounds stop only once it is too late. So where rows are fewer than weights, the last run goes less far, by this power of their ratio. */
    public static final double EARLIER_STOP = 1.0 / 8;

    /** Threads merge at most so often in a round. Shards of more rows merge less, as they gain nothing and wait for the slowest. */
    public static final int MOST_MERGES = 32, LARGE_SHARD = 1 << 17, FEW_MERGES = 2;

    /** Rows are dealt to threads in runs, so that each reads only its own cache lines. So many runs still make each shard a fair sample. */
    public static final int LONGEST_RUN = 128, LEAST_RUNS = 2048;

    /** In a JVM that has not run them yet, threads only slow down sweeps over fewer rows, as they contend for the profiler's counters. */
    public static final int COLD_ROWS = 1 << 21;

    /** From so many multiply-adds on, vector code repays the wait for its compiler. */
    public static final double VECTOR_WORK = 0x1p26;

    /** A model has converged if under this share of its objective is left to gain. New rows do not show the rest. */
    public static final double CONVERGED = 5e-3;

    /** On rows that can be fitted exactly, rounding leaves SGD with up to this many times the loss of an exact solver. */
    public static final double SGD_ROUNDING = 1e6;

    /** Newton's method stops at a decrement of (rows/10⁸)² of the objective, within these bounds. More rows cost more, and hide more. */
    public static final double TIGHTEST = 1e-9, LOOSEST = 1e-4, ROWS_FOR_TOLERANCE = 1e8;

    /** The Hessian takes so many rows for each weight, or so many multiply-adds if that is more. A step then leaves under a tenth. */
    public static final int HESSIAN_ROWS = 16, HESSIAN_WORK = 1 << 21;

    /** If that is over this share of the rows it takes them all, which costs no more than drawing them. */
    public static final double WHOLE_HESSIAN = 0.25;

    /** The Hessian is taken anew when a step leaves more than this share of the decrement. */
    public static final double SLOW_PROGRESS = 0.1;

    /** A Hessian still serves to measure the decrement while the steps since it have gained under so many tolerances. The second limit is for the evidence rule, whose penalty depends on the Hessian. */
    public static final double STILL_FRESH = 100, SHARPLY_FRESH = 0.1;

    /** A classifier's weight has no finite optimum if its pivot falls by the first factor, or its variance, in scores, passes the second. */
    public static final double COLLAPSE = 1e-3, VAGUE = 1e3;

    /** The last step before intervals may move no weight further than this, in scores. It then changes a standard error by under 1%. */
    public static final double SHORT_STEP = 0.03;

    /** A row's curvature is at least this share of ℓ′²/2ℓ. Where the loss is straight, a step would have no length without it. */
    public static final double LEAST_CURVATURE = 0.1;

    /** A classifier takes this share of the evidence's penalty. The rule is for the posterior's mean, and the mode that we keep is smaller. */
    public static final double CLASSIFIER_RIDGE = 2.0 / 3;

    /** This is added to a classifier's effective number of weights, as a weak prior on α. Without it, two or three columns get too small a penalty. */
    public static final double PRIOR_WEIGHTS = 0.5;

    /** The evidence rule ends when the penalty moves by under this share, which changes a test loss by under 0.05%. */
    public static final double SETTLED_PENALTY = 2e-3;

    /** Below this many rows the evidence rule may have several fixed points. Each update is then solved in full, so that the seed cannot decide which is reached. */
    public static final int FEW_FOR_EVIDENCE = 256;

    /** Where the ridge passes this share of the objective, the noise of a sampled Hessian would show in the model, so it takes so many times the rows. */
    public static final double STRONG_RIDGE = 0.05, SHARPER = 4;

    /** Between its updates the solver need only get this much nearer to the optimum, and no nearer than this share of the objective. */
    public static final double INEXACT = 300, TIGHTEST_EVIDENCE = 1e-7;

    /** Past the first factor, the ridge spares a direction whose squared z-score passes the last; past the second, an outlier's column. */
    public static final double OVERPENALISED = 64, FAR_OVERPENALISED = 1e4, SIGNIFICANT = 16;

    /** The earlier rows' quadratic model holds for a move that costs up to this share of the objective. It is then off by about a tenth of that. */
    public static final double TRUSTED = 0.05;

    /** Without the earlier Hessian, a classifier's earlier rows count as having had this curvature. */
    public static final double USUAL_CURVATURE = 0.1;

    /** At a share s of the way to its minimum, a parabola's secant slope has fallen by s/2. A resumed run shortens its move until its loss's has fallen by at most this times s. */
    public static final double BEND = 0.55;

    /** Stopping early holds a weight about as so many rows would, of which a resumed run has its share. So a rare column learns more from new rows. */
    public static final double IMPLICIT_ROWS = 60;

    /** Rows whose R² is so many times what a scale of their own would give have outgrown the earlier scale, and its step may diverge. */
    public static final double OUTGROWN = 4;

    /** A stream's blocks are joined up to so many rows or values, which are enough to settle a scale. */
    public static final int BLOCK_ROWS = 1000, BLOCK_VALUES = 1_000_000;

    /** A stream holds out this share of its rows, but no more rows or values than fit in a few tens of megabytes. */
    public static final double HELD_SHARE = 0.1, MOST_HELD_ROWS = 50_000, MOST_HELD_VALUES = 2_000_000;

    /** A stream's scale is checked on so many rows of each block, in the columns that have enough values there to show a size. */
    public static final int PROBED_ROWS = 256, PROBED_VALUES = 32;

    /** It is set anew when a size, a deviation, or a mean in deviations changes by these factors. Chance does not come near them. */
    public static final double SIZE_SHIFT = 8, SPREAD_SHIFT = 16, MEAN_SHIFT = 64;

    /** A stream drifts if the means of so many rows explain 3% of the variance, and their F lies so many deviations above 1, as short streams are noisy. */
    public static final int DRIFT_ROWS = 64, DRIFT_RATIO = 3, DRIFT_DEVIATIONS = 8;

    /** A stream's average starts again when classes that it has never seen make this share of a block, as it would hold them down. */
    public static final double NEW_CLASS_SHARE = 0.02;

    /** A bandwidth is tried for so many steps. That favours narrow ones, so the next wider wins if it is within this factor. */
    public static final double BANDWIDTH_STEPS = 1 << 15, BANDWIDTH_MARGIN = 1.02;
}
