/** Full-batch solvers. They finish the optimisation after SGD, measure convergence, and compute the covariance. */
package dev.lockstep.internal.solve;
