package dev.lockstep.internal.simd;

import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import org.jspecify.annotations.Nullable;

/** What the JVM reports through {@code jdk.management}, which a runtime made by jlink may lack. */
final class HotSpot {
    static final boolean IS_MANAGED =
            ModuleLayer.boot().findModule("jdk.management").isPresent();

    private HotSpot() {}

    /** The flag's value, or empty where this JVM has no such flag or cannot be asked. */
    static String flag(String name) {
        return IS_MANAGED ? Flags.value(name) : "";
    }

    /** The bytes that this thread has allocated so far, or −1 where they are not counted, as on a virtual thread. */
    static long allocatedBytes() {
        return IS_MANAGED ? Counter.read() : -1;
    }

    /** These are separate classes, so that nothing links to the module where it is absent. */
    private static final class Flags {
        static String value(String name) {
            try {
                HotSpotDiagnosticMXBean hotSpot = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
                return hotSpot == null ? "" : hotSpot.getVMOption(name).getValue();
            } catch (IllegalArgumentException unknown) {
                return "";
            }
        }
    }

    private static final class Counter {
        private static final @Nullable ThreadMXBean THREADS =
                ManagementFactory.getThreadMXBean() instanceof ThreadMXBean bean
                                && bean.isThreadAllocatedMemorySupported()
                        ? bean
                        : null;

        static long read() {
            return THREADS == null ? -1 : THREADS.getCurrentThreadAllocatedBytes();
        }
    }
}
