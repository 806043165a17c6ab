package dev.lockstep.bench;

import de.bwaldvogel.liblinear.Linear;
import de.bwaldvogel.liblinear.Parameter;
import de.bwaldvogel.liblinear.Problem;
import de.bwaldvogel.liblinear.SolverType;
import dev.lockstep.fit.Trainer;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.Warmup;

/** Logistic regression with no options in a warm JVM, beside one fit of liblinear-java and its search for C. */
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@Warmup(iterations = 1, time = 4)
@Measurement(iterations = 1, time = 2)
@Fork(
        value = 3,
        jvmArgsPrepend = {"--add-modules=jdk.incubator.vector", "-Xms2g", "-Xmx2g", "-XX:+AlwaysPreTouch"})
public class FitBenchmark extends Suite {
    static final String LOCKSTEP = "lockstep", LIBLINEAR = "liblinear";

    /** What LIBLINEAR's command takes for {@code -s 0} and for {@code -C}. A start of −1 leaves it to the search. */
    private static final double COST = 1, TOLERANCE = 0.01, OPEN = -1;

    private static final int FOLDS = 5, PATIENCE_SECONDS = 30;

    @Param({Corpus.COVERTYPE, Corpus.A9A, Corpus.REUTERS, Corpus.NEWS})
    String data;

    @Param({LOCKSTEP, LIBLINEAR})
    String solver;

    private Supplier<Object> fit, search;

    @Setup
    public void prepare() throws IOException {
        Corpus corpus = Corpus.of(data);
        if (solver.equals(LOCKSTEP)) {
            fit = () -> Trainer.logistic().train(corpus.train());
            search = fit;
            corpus.check(Trainer.logistic().train(corpus.train()));
            return;
        }
        Linear.disableDebugOutput();
        Problem problem = corpus.problem();
        Supplier<Parameter> parameter = () -> new Parameter(SolverType.L2R_LR, COST, TOLERANCE);
        fit = () -> Linear.train(problem, parameter.get());
        search = () -> Linear.findParameters(problem, parameter.get(), FOLDS, OPEN, OPEN);
        // The search runs only once, and finds its solver compiled.
        pass();
    }

    @Benchmark
    public Object pass() {
        return fit.get();
    }

    /** On Covertype the search takes many minutes. One that is given up counts as done, which favours it. */
    @Benchmark
    @BenchmarkMode(Mode.SingleShotTime)
    @Warmup(iterations = 0)
    @Measurement(iterations = 1)
    public Object search() {
        Executor daemon = task -> {
            Thread thread = new Thread(task);
            thread.setDaemon(true);
            thread.start();
        };
        return CompletableFuture.supplyAsync(search, daemon)
                .completeOnTimeout(this, PATIENCE_SECONDS, TimeUnit.SECONDS)
                .join();
    }
}
