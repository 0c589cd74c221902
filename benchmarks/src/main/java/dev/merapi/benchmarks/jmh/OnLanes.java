package dev.merapi.benchmarks.jmh;

import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.VectorSpecies;

/**
 * A case whose baseline, {@code vectors}, is written with the Vector API. No baseline passes a vector to a method of
 * its own, since HotSpot boxes one that crosses a call that is not inlined. {@code -prof gc} shows any boxing.
 */
public abstract class OnLanes extends OnCpu {
    static final VectorSpecies<Float> FLOATS = FloatVector.SPECIES_PREFERRED;
    static final VectorSpecies<Integer> INTS = IntVector.SPECIES_PREFERRED;
    static final int LANES = FLOATS.length();

    OnLanes() {}
}
