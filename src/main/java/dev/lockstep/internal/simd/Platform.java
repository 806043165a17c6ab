package dev.lockstep.internal.simd;

import java.io.IOException;
import java.util.function.IntSupplier;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What this JVM can run at full speed.
 *
 * @param bits the vector width, or 0 for the scalar back end
 * @param fma whether fused multiply-add is an instruction; emulated, it is some 50,000 times slower
 * @param reason why this back end runs
 * @param cure how to get the vector back end, or empty when it runs
 */
public record Platform(int bits, boolean fma, String reason, String cure) {
    private static final String PROPERTY = "lockstep.backend";
    private static final int NARROWEST_USEFUL_BITS = 128, FIRST_GRAAL_WITH_VECTORS = 25, FIRST_CLEAN_ON_SVE = 21;

    /**
     * The facts that the choice depends on. The width may be asked for only once the vector module is known to be
     * present.
     */
    record Jvm(
            Predicate<String> modules,
            UnaryOperator<String> flags,
            String info,
            String architecture,
            int release,
            IntSupplier bits) {
        boolean has(String flag, String value) {
            return flags.apply(flag).equals(value);
        }

        boolean fma() {
            return has("UseFMA", "true");
        }

        Platform scalar(String reason, String cure) {
            return new Platform(0, fma(), reason, cure);
        }
    }

    private static @Nullable Platform current;

    /** Decided on first use and never again. A bad property throws on every call, where a static initializer would do so only once. */
    public static synchronized Platform current() {
        if (current == null) {
            current = detect();
        }
        return current;
    }

    private static Platform detect() {
        String forced = System.getProperty(PROPERTY);
        Platform chosen = choose(
                forced,
                new Jvm(
                        name -> ModuleLayer.boot().findModule(name).isPresent(),
                        HotSpot::flag,
                        System.getProperty("java.vm.info", ""),
                        System.getProperty("os.arch"),
                        Runtime.version().feature(),
                        () -> Species.BITS));
        if (forced == null && !chosen.isVector()) {
            warn("runs its slower scalar back end", chosen.reason, chosen.cure);
        }
        return chosen;
    }

    static void warn(String effect, String reason, String cure) {
        String notice = "Lockstep %s because %s. To fix that, %s.";
        System.getLogger("dev.lockstep").log(System.Logger.Level.WARNING, notice.formatted(effect, reason, cure));
    }

    static Platform choose(@Nullable String forced, Jvm jvm) {
        if ("scalar".equals(forced)) {
            return jvm.scalar("-D" + PROPERTY + "=scalar asks for it", "remove that property");
        }
        if (forced != null && !forced.equals("vector")) {
            throw new IllegalStateException("-D" + PROPERTY + " is '" + forced + "'; it must be scalar or vector");
        }
        Platform best = best(jvm);
        if (forced != null && !best.isVector()) {
            throw new IllegalStateException(
                    "-D" + PROPERTY + "=vector cannot be met because " + best.reason + "; " + best.cure);
        }
        return forced == null && best.isVector() ? unlessBoxed(best, jvm) : best;
    }

    private static Platform best(Jvm jvm) {
        if (!jvm.modules.test("jdk.incubator.vector")) {
            return jvm.scalar(
                    "the module jdk.incubator.vector was not added",
                    "start java with --add-modules jdk.incubator.vector");
        }
        if (!jvm.modules.test("jdk.management")) {
            return jvm.scalar(
                    "without the module jdk.management it cannot tell whether C2 and FMA are there",
                    "add that module to the runtime");
        }
        if (jvm.info.contains("emulated-client")) {
            return jvm.scalar(
                    "this JVM emulates a client, which has no C2 compiler",
                    "start java without -XX:+NeverActAsServerClassMachine");
        }
        if (!hasOptimizingCompiler(jvm)) {
            return jvm.scalar(
                    "the C2 compiler is off, and without it vectors are slower than scalar code",
                    "run a HotSpot JVM without -Xint, -XX:TieredStopAtLevel or -XX:CompilationMode=quick-only");
        }
        if (jvm.has("UseJVMCICompiler", "true") && jvm.release < FIRST_GRAAL_WITH_VECTORS) {
            return jvm.scalar("this Graal compiler does not compile vectors", "start java with -XX:-UseJVMCICompiler");
        }
        int bits = jvm.bits.getAsInt();
        if (bits < NARROWEST_USEFUL_BITS) {
            return jvm.scalar(
                    "vectors are only " + bits + " bits wide",
                    "use a CPU with vectors of 128 bits or more, and no -XX:MaxVectorSize below 16");
        }
        try {
            ClassFiles.keep(Variants.cloned(jvm.fma()));
        } catch (IOException e) {
            return jvm.scalar(ClassFiles.reason(e), ClassFiles.CURE);
        }
        return new Platform(bits, jvm.fma(), "the vector module, C2 and " + bits + "-bit vectors are all there", "");
    }

    /**
     * Falls back to scalar code where C2 lacks an operation that the sweeps use. They would still be correct, but
     * allocate, so forcing the vector back end skips these checks.
     */
    private static Platform unlessBoxed(Platform vector, Jvm jvm) {
        if (jvm.has("EnableVectorSupport", "false")) {
            return jvm.scalar("C2 has been told to box vectors", "start java without -XX:-EnableVectorSupport");
        }
        if (!jvm.architecture.matches("amd64|x86.*|aarch64")) {
            return jvm.scalar(
                    "C2 boxes some of its vectors on POWER, and only x86 and ARM are known to be free of that",
                    "try -D" + PROPERTY + "=vector, and keep it if warmUp() returns true");
        }
        if (jvm.has("UseAVX", "0")) {
            return jvm.scalar("without AVX, C2 boxes some of its vectors", "use a CPU with AVX, and no -XX:UseAVX=0");
        }
        if (jvm.flags.apply("UseSVE").matches("[1-9]") && jvm.release < FIRST_CLEAN_ON_SVE) {
            return jvm.scalar(
                    "with SVE, JDK " + jvm.release + " boxes some of its vectors",
                    "start java with -XX:UseSVE=0, which uses NEON, or use JDK " + FIRST_CLEAN_ON_SVE + " or newer");
        }
        return vector;
    }

    private static boolean hasOptimizingCompiler(Jvm jvm) {
        boolean stopsEarly = jvm.has("TieredCompilation", "true") && !jvm.has("TieredStopAtLevel", "4");
        return jvm.has("UseCompiler", "true") && !stopsEarly && !jvm.has("CompilationMode", "quick-only");
    }

    /** The size of the heap's regions, or 0 under any other collector than G1. */
    static long g1RegionBytes() {
        return HotSpot.flag("UseG1GC").equals("true") ? Long.parseLong(HotSpot.flag("G1HeapRegionSize")) : 0;
    }

    /** The number of vector registers. On x86, only AVX-512 has 32. */
    int vectorRegisters() {
        return bits >= 512 || !System.getProperty("os.arch").matches("amd64|x86.*") ? 32 : 16;
    }

    public boolean isVector() {
        return bits > 0;
    }
}
