package dev.lockstep.fit;

import dev.lockstep.prepare.Scaling;
import dev.lockstep.sgd.Sgd;

/** What a fit keeps so that training can go on. No one changes these once the fit has them. */
record Resumable(Classes classes, Scaling scaling, Sgd sgd) {}
