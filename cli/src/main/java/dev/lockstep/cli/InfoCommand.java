package dev.lockstep.cli;

import dev.lockstep.kernel.Backend;
import picocli.CommandLine.Command;

@Command(name = "info", description = "Show which back end runs, and why.")
final class InfoCommand extends Subcommand {
    @Override
    public Integer call() {
        Backend backend = Backend.current();
        print("back end  %s", backend.name());
        print("vectors   %s", backend.isVector() ? backend.bits() + " bits" : "none");
        print("FMA       %s", backend.fma() ? "yes" : "no");
        print(
                "JVM       %s %s on %s",
                System.getProperty("java.vm.name"), Runtime.version(), System.getProperty("os.arch"));
        print("reason    %s", backend.reason());
        if (!backend.isVector()) {
            print("cure      %s", backend.cure());
        }
        return 0;
    }
}
