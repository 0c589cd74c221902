package dev.merapi.kernel;

import java.io.Serializable;

/** The code that each thread of a launch runs. */
@FunctionalInterface
public interface KernelBody extends Serializable {
    /** Runs one thread. */
    void run(KernelThread thread);
}
