package shop;

import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

@State(Scope.Thread)
public class ChecksumBenchmark {
    @Param("a\tb")
    public String text;

    @Benchmark
    public long checksum() {
        return Checksum.of(text);
    }
}
