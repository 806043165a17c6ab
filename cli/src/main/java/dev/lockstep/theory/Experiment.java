package dev.lockstep.theory;

import dev.lockstep.plot.Figure;
import java.util.List;

/** What an experiment found: its claims, and the figure that is saved under its name. */
public record Experiment(String name, List<Claim> claims, Figure figure) {}
