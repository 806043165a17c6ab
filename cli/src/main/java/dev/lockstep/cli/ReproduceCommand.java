package dev.lockstep.cli;

import dev.lockstep.data.Rows;
import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.io.AtomicFile;
import dev.lockstep.plot.Figure;
import dev.lockstep.theory.Claim;
import dev.lockstep.theory.Covertype;
import dev.lockstep.theory.Experiment;
import dev.lockstep.theory.Theory;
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
        Rows real = covertype == null ? null : Covertype.of(new DataFile(covertype, 0, 1).readAll(), covertype);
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
            return Theory.run(steps, seeds, real, progress::setShare);
        }
    }
}
