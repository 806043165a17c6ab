package dev.lockstep.internal.condition;

import dev.lockstep.internal.engine.Model;
import dev.lockstep.internal.engine.Models;
import java.util.Arrays;

/** λ₁‖θ‖₁ + (λ₂/2)‖θ‖², which spares the intercept. */
public record Penalty(double l1, double l2) {
    static final Penalty NONE = new Penalty(0, 0);

    public boolean isNone() {
        return l1 == 0 && l2 == 0;
    }

    public double of(Models models) {
        double sum = 0;
        for (Model model : models.list()) {
            sum += of(model);
        }
        return sum;
    }

    private double of(Model model) {
        double lasso =
                l1 == 0 ? 0 : l1 * Arrays.stream(model.weights).map(Math::abs).sum();
        return lasso + (l2 == 0 ? 0 : l2 / 2 * Cholesky.dot(model.weights, model.weights, 0));
    }
}
