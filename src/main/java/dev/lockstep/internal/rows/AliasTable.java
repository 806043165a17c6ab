package dev.lockstep.internal.rows;

import java.util.Arrays;
import java.util.SplittableRandom;

/** Draws an index with probability proportional to its mass, in O(1), by Walker's alias method. */
final class AliasTable {
    private final double[] keep;
    private final int[] alias;
    final double meanMass;

    AliasTable(double[] mass) {
        int n = mass.length;
        meanMass = Arrays.stream(mass).sum() / n;
        keep = Arrays.stream(mass).map(m -> m / meanMass).toArray();
        alias = new int[n];
        Arrays.setAll(alias, i -> i);
        // Indices of below-average mass stack up from the front of this array, and the others from its back.
        int[] waiting = new int[n];
        int light = 0, heavy = n;
        for (int i = 0; i < n; i++) {
            waiting[keep[i] < 1 ? light++ : --heavy] = i;
        }
        while (light > 0 && heavy < n) {
            int taker = waiting[--light];
            int giver = waiting[heavy];
            alias[taker] = giver;
            keep[giver] -= 1 - keep[taker];
            if (keep[giver] < 1) {
                waiting[light++] = waiting[heavy++];
            }
        }
    }

    int draw(SplittableRandom random) {
        int i = random.nextInt(keep.length);
        return random.nextDouble() < keep[i] ? i : alias[i];
    }
}
