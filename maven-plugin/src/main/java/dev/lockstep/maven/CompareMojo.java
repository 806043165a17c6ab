package dev.lockstep.maven;

import java.io.File;
import java.util.List;
import org.apache.maven.plugins.annotations.LifecyclePhase;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.plugins.annotations.Parameter;

/** Compares two files of JMH results in JSON, and fails the build on a regression. */
@Mojo(name = "compare", aggregator = true, defaultPhase = LifecyclePhase.VERIFY)
public final class CompareMojo extends ReportMojo {
    /** The results before the change. */
    @Parameter(property = "lockstep.oldResults", required = true)
    File oldResults;

    /** The results after it. */
    @Parameter(property = "lockstep.newResults", required = true)
    File newResults;

    @Override
    List<String> arguments() {
        return List.of("compare", oldResults.getAbsolutePath(), newResults.getAbsolutePath());
    }
}
