/** Rows as the inside sees them: their one type and its checks, stores, orders and column statistics. */
package dev.lockstep.internal.rows;
