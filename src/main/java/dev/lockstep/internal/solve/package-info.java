/** Solvers that take the gradient of all rows at once. They finish what SGD began, measure what is left, and give the covariance. */
package dev.lockstep.internal.solve;
