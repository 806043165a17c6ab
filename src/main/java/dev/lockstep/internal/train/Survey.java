package dev.lockstep.internal.train;

import dev.lockstep.internal.rows.Block;
import dev.lockstep.internal.rows.Norms;
import dev.lockstep.sgd.Loss;

/**
 * What the choice of a step needs to know of the scaled rows.
 *
 * @param meanNorm R², the mean of w‖x‖²
 * @param clipping how much smaller the first gradients are than those of least squares
 */
public record Survey(int features, double meanNorm, double largestNorm, double clipping) {
    static Survey of(Block rows, Norms norms, Loss loss) {
        double residuals = 0, slopes = 0;
        for (int row = 0; row < rows.size() && !loss.isClassification(); row++) {
            residuals += Math.abs(rows.labels[row]);
            slopes += Math.abs(loss.derivative(rows.labels[row], 0));
        }
        double clipping = slopes > 0 && Double.isFinite(residuals / slopes) ? Math.max(1, residuals / slopes) : 1;
        return new Survey(rows.features, norms.mean(), norms.largest(), clipping);
    }
}
