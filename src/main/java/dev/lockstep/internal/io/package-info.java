/** The LIBSVM tokenizer, the container of model files, and atomic writes. */
package dev.lockstep.internal.io;
