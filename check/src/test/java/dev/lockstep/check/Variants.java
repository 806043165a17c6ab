package dev.lockstep.check;

import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.infra.Blackhole;

/** Benchmarks whose variants JMH's output does not tell apart, or leaves out. */
public class Variants {
    /** Values that JMH's JSON or its command line would change. */
    @State(Scope.Thread)
    public static class Text {
        @Param({"a\tb", "\n", "\r\n", "&:\u00e9"})
        public String value;
    }

    @Benchmark
    public int text(Text text) {
        return text.value.length();
    }

    @Benchmark
    public void broken() {
        throw new IllegalStateException("no data");
    }

    @Benchmark
    @BenchmarkMode({Mode.Throughput, Mode.AverageTime, Mode.SampleTime})
    public void threeModes() {
        Blackhole.consumeCPU(10);
    }
}
