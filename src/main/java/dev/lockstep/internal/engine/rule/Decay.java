package dev.lockstep.internal.engine.rule;

import dev.lockstep.internal.base.Require;

/** How all lanes' steps fall: γₖ = γ·(1 + (k − 1)/scale)^(−power). */
public record Decay(double power, double scale) {
    public Decay {
        Require.that(power >= 0 && power <= 1, "decay", power, "from 0 to 1");
        Require.positive("decayScale", scale);
        power = Math.abs(power);
    }

    /** γₖ/γ for the step that follows {@code taken} others. */
    double factorAfter(long taken) {
        return power == 0 ? 1 : decayed(1 + (double) taken / scale);
    }

    private double decayed(double age) {
        return power == 0.5 ? 1 / Math.sqrt(age) : power == 1 ? 1 / age : Math.pow(age, -power);
    }
}
