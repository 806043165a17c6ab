package dev.lockstep;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.internal.simd.Jit;
import dev.lockstep.kernel.Backend;
import dev.lockstep.sgd.RbfMap;
import dev.lockstep.sgd.Sgd;
import dev.lockstep.sgd.StepSize;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.FloatVector;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.JRE;

/** New JVMs that lack something, or are shared. */
@Tag("once")
class OtherJvmsTest {
    /** Warms up if asked to, on this thread or a virtual one, and reports on a step of three chains. */
    static final class Program {
        public static void main(String[] arguments) throws Exception {
            Sgd sgd = Sgd.builder(9)
                    .stepSize(StepSize.constant(0.1))
                    .richardson(3)
                    .build();
            double[] x = {1, 0, 0, 0, 0, 0, 0, 0, 0};
            if (arguments[0].equals("here")) {
                System.out.println("warm " + sgd.warmUp());
            } else if (arguments[0].equals("virtual")) {
                RbfMap map = RbfMap.of(9, 64, 1, 0);
                double[] mapped = new double[64];
                ExecutorService threads = (ExecutorService) Executors.class
                        .getMethod("newVirtualThreadPerTaskExecutor")
                        .invoke(null);
                System.out.println("warm "
                        + threads.submit(() -> sgd.warmUp() && map.warmUp()).get());
                Runnable work = () -> {
                    map.mapInto(x, mapped);
                    sgd.step(x, 1);
                };
                System.out.println("clean "
                        + IntStream.range(0, 3)
                                .anyMatch(call -> Workloads.bytesAllocatedBy(() -> {
                                            work.run();
                                            return 0;
                                        })
                                        == 0));
                Runnable wasteful = () -> System.identityHashCode(new long[100]);
                System.out.println("blind "
                        + threads.submit(() -> Jit.settle(Duration.ofMillis(400), wasteful))
                                .get());
            }
            for (int row = 0; row < 100; row++) {
                sgd.step(x, 1);
            }
            System.out.println(
                    Backend.current().name() + ": " + Backend.current().reason() + "; learnt " + (sgd.predict(x) > 0));
        }

        private Program() {}
    }

    /** Runs hot loops on narrower vectors of our element types, as another library might, and then one chain. */
    static final class Neighbour {
        public static void main(String[] arguments) {
            double[] doubles = new double[256];
            float[] floats = new float[256];
            for (int call = 0; call < 20_000; call++) {
                square(doubles, floats);
            }
            Map<String, LongSupplier> workloads = Workloads.all();
            workloads.keySet().removeIf(name -> !name.matches("\\w+ (dense|sparse) logistic, d=54"));
            System.out.println(workloads.size() + " on " + Backend.current().bits() + " bits allocating "
                    + Workloads.warm(workloads));
        }

        private static void square(double[] doubles, float[] floats) {
            for (int i = 0; i < doubles.length; i += 4) {
                DoubleVector x = DoubleVector.fromArray(DoubleVector.SPECIES_128, doubles, i);
                FloatVector y = FloatVector.fromArray(FloatVector.SPECIES_128, floats, i);
                x.mul(x).add(x).intoArray(doubles, i);
                y.mul(y).add(y).intoArray(floats, i);
            }
        }

        private Neighbour() {}
    }

    @Test
    @EnabledOnOs(architectures = {"amd64", "x86_64"})
    void oneChainStaysCleanBesideAnotherSpecies() throws IOException {
        Process child =
                Jvm.start(List.of("--add-modules=jdk.incubator.vector", "-Xbatch", "-XX:UseAVX=2"), Neighbour.class);
        assertThat(new String(child.getInputStream().readAllBytes(), UTF_8)).contains("4 on 256 bits allocating {}");
    }

    /** Asks for the back end twice. */
    static final class Persistent {
        public static void main(String[] arguments) {
            for (int time = 0; time < 2; time++) {
                try {
                    Backend.current();
                } catch (IllegalStateException e) {
                    System.out.println(e.getMessage());
                }
            }
        }

        private Persistent() {}
    }

    @Test
    void aBadPropertyIsNamedEveryTime() throws IOException {
        Process jvm = Jvm.start(List.of("-Dlockstep.backend=typo"), Persistent.class);
        assertThat(jvm.inputReader().lines().filter(line -> line.startsWith("-Dlockstep.backend is 'typo'")))
                .hasSize(2);
    }

    private static String run(String warmUp, String... flags) throws IOException {
        return new String(
                Jvm.start(List.of(flags), Program.class, warmUp)
                        .getInputStream()
                        .readAllBytes(),
                UTF_8);
    }

    /** Where this JVM is scalar already, the new one inherits the cause. */
    private static void assertScalar(String output, String reason) {
        assertThat(output)
                .contains("scalar: ", "learnt true")
                .contains(Backend.current().isVector() ? reason : "because");
    }

    @Test
    void anEmulatedClientIsScalar() throws IOException {
        assertScalar(run("not", "-XX:+NeverActAsServerClassMachine"), "emulates a client");
    }

    @Test
    @EnabledOnOs(architectures = {"amd64", "x86_64"})
    void withoutAvxItIsScalar() throws IOException {
        assertScalar(run("not", "-XX:UseAVX=0"), "without AVX");
    }

    @Test
    void aRuntimeWithoutManagementTrainsAndClaimsNoMeasurement() throws IOException {
        String output = run("here", "--limit-modules=java.base,jdk.incubator.vector");
        assertScalar(output, "jdk.management");
        assertThat(output).contains("warm false");
    }

    @Test
    @EnabledForJreRange(min = JRE.JAVA_21)
    void aVirtualThreadsWarmUpIsMeasured() throws IOException {
        assertThat(run("virtual", "-Xbatch")).contains("warm true", "clean true", "blind false");
    }
}
