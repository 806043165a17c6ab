package dev.lockstep;

import dev.lockstep.kernel.Backend;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.FloatVector;

/** What a JVM may have done before C2 compiles a sweep. Each needs a new JVM. */
enum JitHistory {
    /** The logistic function gets compiled while the JDK methods that only it calls have no profile. */
    RARE_LOGISTIC_LOSS {
        @Override
        void replay(Map<String, LongSupplier> workloads) {
            Map<String, LongSupplier> common = Map.of("", workloads.get("bank, DOUBLE sparse huber, d=54"));
            Workloads.warm(common);
            var unused = workloads.get("bank, DOUBLE sparse logistic, d=3").getAsLong();
            Workloads.warm(common);
        }
    },

    /**
     * The JDK's cache of operations is compiled, and then traps on new ones. C2 counts those traps again for each
     * operation in a sweep, and the low limit lets short sweeps reach it as long ones would.
     */
    LATE_FIRST_USE_OF_AN_OPERATION {
        @Override
        List<String> flags() {
            return List.of("-Xbatch", "-XX:PerMethodTrapLimit=4");
        }

        @Override
        void replay(Map<String, LongSupplier> workloads) {
            if (Backend.current().isVector()) {
                OtherVectorCode.run();
            }
        }
    },

    /**
     * On long rows a sweep reaches C2 after a few hundred calls, too few for a profile of the JDK methods that it calls only
     * before its loop. That is a race, which thresholds out of reach decide.
     */
    FEW_CALLS_ON_LONG_ROWS {
        @Override
        List<String> flags() {
            String unripe = "-XX:CompileCommand=CompileThresholdScaling,jdk.incubator.vector.*::%s,10000.0";
            return List.of(
                    "-Xbatch", unripe.formatted("broadcast*"), unripe.formatted("zero"), unripe.formatted("add"));
        }

        @Override
        void replay(Map<String, LongSupplier> workloads) {
            workloads.keySet().removeIf(name -> !name.matches("(?!bank).*(streamed|d=\\d{3}.*)|softmax of 3"));
        }
    };

    /** Compiling in the foreground makes the order of events repeatable. */
    List<String> flags() {
        return List.of("-Xbatch");
    }

    abstract void replay(Map<String, LongSupplier> workloads);

    public static void main(String[] arguments) {
        Map<String, LongSupplier> workloads = Workloads.all();
        valueOf(arguments[0]).replay(workloads);
        System.out.println("allocating " + Workloads.warm(workloads));
    }

    /** A class of its own, so that nothing links to the vector module where it is absent. */
    private static final class OtherVectorCode {
        static void run() {
            DoubleVector doubles = DoubleVector.zero(DoubleVector.SPECIES_PREFERRED);
            FloatVector floats = FloatVector.zero(FloatVector.SPECIES_PREFERRED);
            for (int i = 0; i < 20_000; i++) {
                doubles = i == 1000 ? doubles.mul(doubles) : doubles.add(doubles);
            }
            var unused = List.of(doubles.neg(), doubles.abs(), floats.neg(), floats.add(floats));
        }
    }
}
