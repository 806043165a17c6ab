package dev.lockstep.cli;

import dev.lockstep.data.Rows;
import dev.lockstep.format.AtomicFile;
import dev.lockstep.internal.Require;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "reproduce",
        description = "Check the theory of averaged SGD on the library, and draw it. Exits 1 if a claim fails.",
        sortOptions = false)
final class ReproduceCommand extends Subcommand {
    private static final int POOL = 100_000;
    private static final int FEATURES = 12;
    private static final int COVERTYPE_PASSES = 10;

    /** A run of least squares is short, so it can afford this many seeds for each of the others'. */
    private static final int SQUARES_SEEDS = 20;

    @Option(names = "--covertype", paramLabel = "FILE", description = "Also extrapolate on binary Covertype.")
    @Nullable
    String covertype;

    @Option(names = "--out", paramLabel = "DIR", description = "Where to write the figures (reproduce-results).")
    Path out = Path.of("reproduce-results");

    @Option(
            names = "--steps",
            paramLabel = "N",
            description = "The length of the logistic runs (8000000); short ones fail.")
    long steps = 8_000_000;

    @Option(names = "--seeds", paramLabel = "N", description = "The runs in each mean (6).")
    int seeds = 6;

    @Option(names = "--json", description = "Print one JSON object.")
    boolean json;

    @Override
    public Integer call() throws IOException {
        Require.that(steps >= 10_000 && steps <= 1e11, "--steps", steps, "from 10000 to 10^11");
        Require.that(seeds >= 1 && seeds <= 10_000, "--seeds", seeds, "from 1 to 10000");
        if (Files.exists(out) && !Files.isDirectory(out)) {
            throw new IOException("cannot write to " + out + ": it is not a folder");
        }
        Rows real = covertype == null ? null : Covertype.read(covertype);
        AtomicFile.checkWritable(Files.createDirectories(out).resolve("averaging.svg"));

        List<Claim> claims = new ArrayList<>();
        for (Experiment experiment : run(real)) {
            claims.addAll(experiment.claims());
            Figure.save(out.resolve(experiment.name() + ".svg"), List.of(experiment.figure()));
        }
        if (json) {
            printJson(object(
                    "claims",
                    claims.stream()
                            .map(claim -> object(
                                    "name",
                                    claim.name(),
                                    "measured",
                                    claim.measured(),
                                    "expected",
                                    claim.expected(),
                                    "holds",
                                    claim.holds()))
                            .toList()));
        } else {
            print("%-62s %9s  %-14s %s", "claim", "measured", "expected", "holds");
            claims.forEach(claim -> print(
                    "%-62s %9.3g  %-14s %s",
                    claim.name(), claim.measured(), claim.expected(), claim.holds() ? "yes" : "NO"));
        }
        warn("the figures are in " + out);
        return claims.stream().allMatch(Claim::holds) ? 0 : 1;
    }

    private List<Experiment> run(@Nullable Rows real) {
        try (Progress progress = Progress.ofShare("running")) {
            Risk synthetic = new Risk(Synthetic.logistic(POOL, FEATURES, 1), true);
            LogisticRuns logistic = new LogisticRuns(synthetic, 0.5 / synthetic.meanSquaredNorm(), steps, seeds);
            progress.setShare(0.3);
            SquaresRuns squares =
                    new SquaresRuns(new Risk(Synthetic.bounded(POOL, FEATURES, 2), false), SQUARES_SEEDS * seeds);
            List<Experiment> experiments = new ArrayList<>(List.of(
                    logistic.averaging(),
                    squares.rate(),
                    logistic.stall(),
                    squares.contraction(),
                    StationaryRuns.run(synthetic, steps * seeds / 2),
                    logistic.extrapolation("synthetic", 20, 100)));
            progress.setShare(0.5);
            if (real != null) {
                Risk risk = new Risk(real, true);
                long length = (long) COVERTYPE_PASSES * real.size();
                experiments.add(new LogisticRuns(risk, 1 / risk.meanSquaredNorm(), length, (seeds + 1) / 2)
                        .extrapolation("Covertype", 3, 8));
            }
            return experiments;
        }
    }
}
