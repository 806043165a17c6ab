/** How one exported package reaches what a class of another wraps. */
package dev.lockstep.internal.bridge;
