package dev.lockstep.internal.simd;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.util.function.IntSupplier;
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
    private static final int NARROWEST_USEFUL_BITS = 128, FIRST_GRAAL_WITH_VECTORS = 25;

    private static final class Detected {
        static final Platform CURRENT = detect();
    }

    /** Decided on first use and never again, so that the JIT sees constants. */
    public static Platform current() {
        return Detected.CURRENT;
    }

    private static Platform detect() {
        String forced = System.getProperty(PROPERTY);
        boolean module = ModuleLayer.boot().findModule("jdk.incubator.vector").isPresent();
        Platform chosen = choose(forced, module, Platform::hotSpotFlag, () -> Species.BITS);
        if (forced == null && !chosen.isVector()) {
            String notice = "Lockstep runs its slower scalar back end because %s. To mend that, %s.";
            System.getLogger("dev.lockstep")
                    .log(System.Logger.Level.WARNING, notice.formatted(chosen.reason, chosen.cure));
        }
        return chosen;
    }

    static Platform choose(@Nullable String forced, boolean module, UnaryOperator<String> flags, IntSupplier bits) {
        boolean fma = flags.apply("UseFMA").equals("true");
        if ("scalar".equals(forced)) {
            return new Platform(0, fma, "-D" + PROPERTY + "=scalar asks for it", "remove that property");
        }
        if (forced != null && !forced.equals("vector")) {
            throw new IllegalStateException("-D" + PROPERTY + " is '" + forced + "'; it must be scalar or vector");
        }
        Platform best = best(module, fma, flags, bits);
        if (forced != null && !best.isVector()) {
            throw new IllegalStateException(
                    "-D" + PROPERTY + "=vector cannot be met because " + best.reason + "; " + best.cure);
        }
        return best;
    }

    private static Platform best(boolean module, boolean fma, UnaryOperator<String> flags, IntSupplier width) {
        if (!module) {
            String cure = "start java with --add-modules jdk.incubator.vector";
            return new Platform(0, fma, "the module jdk.incubator.vector was not added", cure);
        }
        if (!hasOptimizingCompiler(flags)) {
            String cure = "run a HotSpot JVM without -Xint, -XX:TieredStopAtLevel or -XX:CompilationMode=quick-only";
            return new Platform(
                    0, fma, "the C2 compiler is off, and without it vectors are slower than scalar code", cure);
        }
        if (flags.apply("UseJVMCICompiler").equals("true") && Runtime.version().feature() < FIRST_GRAAL_WITH_VECTORS) {
            return new Platform(
                    0, fma, "this Graal compiler does not compile vectors", "start java with -XX:-UseJVMCICompiler");
        }
        int bits = width.getAsInt();
        if (bits < NARROWEST_USEFUL_BITS) {
            String cure = "use a CPU with vectors of 128 bits or more, and no -XX:MaxVectorSize below 16";
            return new Platform(0, fma, "vectors are only " + bits + " bits wide", cure);
        }
        return new Platform(bits, fma, "the vector module, C2 and " + bits + "-bit vectors are all there", "");
    }

    private static boolean hasOptimizingCompiler(UnaryOperator<String> flags) {
        boolean stopsEarly = flags.apply("TieredCompilation").equals("true")
                && !flags.apply("TieredStopAtLevel").equals("4");
        return flags.apply("UseCompiler").equals("true")
                && !stopsEarly
                && !flags.apply("CompilationMode").equals("quick-only");
    }

    /** The flag's value, or empty where this JVM has no such flag or is not HotSpot. */
    private static String hotSpotFlag(String name) {
        try {
            HotSpotDiagnosticMXBean hotSpot = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
            return hotSpot == null ? "" : hotSpot.getVMOption(name).getValue();
        } catch (IllegalArgumentException unknown) {
            return "";
        }
    }

    /** The size of the heap's regions, or 0 under any other collector than G1. */
    static long g1RegionBytes() {
        return hotSpotFlag("UseG1GC").equals("true") ? Long.parseLong(hotSpotFlag("G1HeapRegionSize")) : 0;
    }

    /** On x86, only AVX-512 has 32. */
    int vectorRegisters() {
        return bits >= 512 || !System.getProperty("os.arch").matches("amd64|x86.*") ? 32 : 16;
    }

    public boolean isVector() {
        return bits > 0;
    }
}
