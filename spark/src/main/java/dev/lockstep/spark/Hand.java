package dev.lockstep.spark;

import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.Concatenation;
import java.io.Serializable;
import java.util.Comparator;
import java.util.List;

/** The rows that one task has dealt to one shard.  */
final class Hand implements Serializable {
    private static final long serialVersionUID = 1;

    /** Where the rows came from, which fixes their order in a shard whatever the order of arrival. */
    private final long origin;

    private final Block rows;

    Hand(long origin, Block rows) {
        this.origin = origin;
        this.rows = rows;
    }

    /** The room that its rows take, at most. */
    long bytes() {
        return (long) rows.to(rows.size() - 1) * (Integer.BYTES + Double.BYTES)
                + (long) rows.size() * (Integer.BYTES + 2 * Double.BYTES);
    }

    /** Joins one shard's hands, of which there must be one at least. */
    static Block join(List<Hand> hands) {
        hands.forEach(hand -> requireSameSize(hands.get(0).rows.features, hand.rows.features));
        return Concatenation.of(hands.stream()
                .sorted(Comparator.comparingLong(hand -> hand.origin))
                .map(hand -> hand.rows)
                .toList());
    }

    static void requireSameSize(int one, int other) {
        if (one != other) {
            throw new IllegalArgumentException(
                    "the feature vectors differ in size: " + Math.min(one, other) + " and " + Math.max(one, other));
        }
    }
}
