package dev.lockstep.check;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.profile.InternalProfiler;
import org.openjdk.jmh.results.AggregationPolicy;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.Result;
import org.openjdk.jmh.results.ScalarResult;

/**
 * Reports each parameter's value in hexadecimal, as the name of a secondary metric, because JMH's JSON drops control characters
 * and garbles some others. {@link Profilers} says how it reaches a fork.
 */
public final class ExactParameters implements InternalProfiler {
    /** The metric's name is this, the parameter's name, an equals sign, and four digits for each char. */
    static final String PREFIX = "lockstep.param.";

    @Override
    public String getDescription() {
        return "reports the exact values of the parameters";
    }

    @Override
    public void beforeIteration(BenchmarkParams benchmark, IterationParams iteration) {}

    @Override
    @SuppressWarnings("rawtypes") // JMH's signature.
    public Collection<? extends Result> afterIteration(
            BenchmarkParams benchmark, IterationParams iteration, IterationResult result) {
        List<ScalarResult> metrics = new ArrayList<>();
        for (String name : benchmark.getParamsKeys()) {
            StringBuilder label = new StringBuilder(PREFIX).append(name).append('=');
            for (char c : benchmark.getParam(name).toCharArray()) {
                label.append(Integer.toHexString(0x10000 | c), 1, 5);
            }
            metrics.add(new ScalarResult(label.toString(), 0, "", AggregationPolicy.MAX));
        }
        return metrics;
    }
}
