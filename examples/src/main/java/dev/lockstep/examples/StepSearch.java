package dev.lockstep.examples;

import dev.lockstep.data.Rows;
import dev.lockstep.fit.Metrics;
import dev.lockstep.sgd.Bank;
import dev.lockstep.sgd.Chain;
import dev.lockstep.sgd.Loss;
import dev.lockstep.sgd.Sgd;
import dev.lockstep.sgd.StepSize;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Tries several step sizes for one read of the rows. */
final class StepSearch {
    private StepSearch() {}

    /** Returns an optimizer that goes on from the chain with the least loss on the held-out rows. */
    static Sgd best(Loss loss, Rows rows, Rows heldOut) {
        List<Chain> chains = Stream.of(1e-4, 1e-2, 1e2)
                .map(step -> new Chain(StepSize.constant(step), 0))
                .toList();
        Bank bank = Sgd.builder(rows.features()).loss(loss).buildBank(chains);
        bank.train(rows);
        int best = IntStream.range(0, chains.size())
                .filter(chain -> !bank.hasDiverged(chain))
                .boxed()
                .min(Comparator.comparing(
                        chain -> Metrics.of(bank.model(chain), loss, heldOut).loss()))
                .orElseThrow();
        return bank.select(best, 1);
    }
}
