package dev.lockstep.examples;

import dev.lockstep.kernel.StepKernel;
import dev.lockstep.sgd.Average;
import dev.lockstep.sgd.Loss;
import java.util.Random;
import java.util.stream.IntStream;

/** An adaptive filter on a float signal: it learns how a loudspeaker's sound reaches a microphone, and takes that echo out. */
public final class EchoCanceller {
    static final int TAPS = 64;

    private EchoCanceller() {}

    /** Prints how much of the echo's power is left at the end. */
    public static void main(String[] arguments) {
        System.out.println(powerLeft());
    }

    /** Takes the echo out of what the microphone heard, in place. */
    static void cancel(float[] played, float[] heard) {
        StepKernel filter = StepKernel.builder(TAPS)
                .loss(Loss.squared())
                .stepSize(0.25 / TAPS)
                .average(Average.exponential(0.999))
                .intercept(false)
                .buildDense();
        double[] state = new double[filter.stateSize()];
        filter.reset(state, 0);
        for (int t = TAPS - 1; t < played.length; t++) {
            int window = t - (TAPS - 1); // a row is the last samples, where they lie
            double echo = filter.predict(state, 0, played, window);
            filter.step(state, 0, played, window, heard[t]);
            heard[t] -= (float) echo;
        }
    }

    static double powerLeft() {
        Random random = new Random(1);
        float[] played = new float[48_000], heard = new float[played.length];
        for (int t = 0; t < played.length; t++) {
            played[t] = random.nextFloat(-1, 1);
            heard[t] =
                    t < 40 ? 0 : 0.6f * played[t - 12] - 0.3f * played[t - 40] + 0.001f * (float) random.nextGaussian();
        }
        double before = power(heard);
        cancel(played, heard);
        return power(heard) / before;
    }

    private static double power(float[] signal) {
        return IntStream.range(signal.length - 1000, signal.length)
                .mapToDouble(t -> (double) signal[t] * signal[t])
                .sum();
    }
}
