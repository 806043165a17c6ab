/** The internal row types and their checks, stores, orders and column statistics. */
package dev.lockstep.internal.rows;
