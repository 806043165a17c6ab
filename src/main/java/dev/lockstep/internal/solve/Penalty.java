package dev.lockstep.internal.solve;

import dev.lockstep.internal.condition.Dense;
import dev.lockstep.internal.engine.Model;
import dev.lockstep.internal.engine.Models;
import java.util.Arrays;

/** λ₁‖θ‖₁ + (λ₂/2)‖θ‖², which excludes the intercept. */
public record Penalty(double l1, double l2) {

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
        return lasso + (l2 == 0 ? 0 : l2 / 2 * Dense.dot(model.weights, model.weights));
    }
}
