package dev.lockstep.cli;

import java.util.List;

/** What an experiment found: its claims, and the figure that is saved under its name. */
record Experiment(String name, List<Claim> claims, Figure figure) {}
