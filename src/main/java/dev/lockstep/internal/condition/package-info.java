/** How well a problem is posed: the scale of its columns, the maps that mend it, and the distance left to its optimum. */
package dev.lockstep.internal.condition;
