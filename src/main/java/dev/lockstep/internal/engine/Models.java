package dev.lockstep.internal.engine;

import dev.lockstep.internal.base.Require;
import dev.lockstep.internal.rows.RowView;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;

/** A model for each score of a row, all of one width: one for each class under softmax, and otherwise just one. */
public final class Models implements Serializable {
    private static final long serialVersionUID = 1;

    private final Model[] each;

    public Models(Model only) {
        each = new Model[] {only};
    }

    public Models(int count, IntFunction<Model> model) {
        each = new Model[count];
        Arrays.setAll(each, model);
    }

    public static Models zeros(int count, int features) {
        Model zero = new Model(new double[features], 0);
        return new Models(count, output -> zero);
    }

    public int count() {
        return each.length;
    }

    public int features() {
        return each[0].features;
    }

    public Model get(int output) {
        return each[output];
    }

    /** Returns the single model, for code that does not support softmax. */
    public Model only() {
        Require.within("the number of outputs", each.length, 1, 1);
        return each[0];
    }

    public List<Model> list() {
        return List.of(each);
    }

    public Models map(UnaryOperator<Model> change) {
        return new Models(each.length, output -> change.apply(each[output]));
    }

    /** Appends models of zeros, up to {@code count} in all. */
    public Models padded(int count) {
        return new Models(count, output -> output < each.length ? each[output] : new Model(new double[features()], 0));
    }

    /** Writes a row's scores, and returns the buffer. */
    public double[] score(RowView row, double[] scores) {
        for (int output = 0; output < each.length; output++) {
            scores[output] = each[output].score(row);
        }
        return scores;
    }
}
