/** The container of model files, and atomic writes. Not exported; {@code docs/formats.md} describes the bytes. */
@NullMarked
package dev.lockstep.format;

import org.jspecify.annotations.NullMarked;
