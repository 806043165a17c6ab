/** What the sections of a model file hold; {@code docs/formats.md} gives the bytes. */
package dev.lockstep.internal.format;
