package dev.lockstep;

import java.util.Arrays;

/** Softmax as the textbook writes it, sharing no code with the library: a {@link Literal} for each class, fed its own gradient. */
public final class LiteralSoftmax {

    private final Literal[][] chains;

    public LiteralSoftmax(Recipe recipe, int features, int classes, int richardson) {

        chains = new Literal[richardson][classes];
        for (int k = 0; k < richardson; k++) {
            double step = recipe.step * (1 << k);
            Arrays.setAll(chains[k], c -> new Literal(recipe, features, step, recipe.l2));
        }
    }

    public void step(double[] x, double label, double weight) {
        for (Literal[] chain : chains) {
            double[] p = softmax(Arrays.stream(chain)
                    .mapToDouble(one -> Literal.score(one.iterate(), x))
                    .toArray());
            for (int c = 0; c < p.length && weight > 0; c++) {
                chain[c].descend(x, weight * (p[c] - (c == label ? 1 : 0)));
            }
        }
    }

    public static double[] softmax(double[] z) {
        double top = Arrays.stream(z).max().orElseThrow();
        double sum = Arrays.stream(z).map(score -> Math.exp(score - top)).sum();
        return Arrays.stream(z).map(score -> Math.exp(score - top) / sum).toArray();
    }

    public double[] iterate(int label) {
        return chains[0][label].iterate();
    }

    public double[] estimate(int label) {
        double[] shares = new double[][] {{1}, {2, -1}, {8.0 / 3, -2, 1.0 / 3}}[chains.length - 1];
        double[] sum = new double[iterate(0).length];
        for (int k = 0; k < shares.length; k++) {
            double share = shares[k];
            double[] part = chains[k][label].estimate();
            Arrays.setAll(sum, j -> sum[j] + share * part[j]);
        }
        return sum;
    }
}
