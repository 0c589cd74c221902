package dev.merapi.internal.emit.jvm;

/**
 * What a kernel's class is written for.
 *
 * @param givesWay whether other threads of its block may have to run while one waits in a loop
 * @param regionBytes the most code in a method, by estimates that are upper bounds for scalars
 * @param vectorBits the size of its vectors, or 0
 */
record ClassLimits(boolean givesWay, int regionBytes, int vectorBits) {
    /** HotSpot never compiles a longer method. */
    static final int MAX_COMPILED_BYTES = 8000;

    /** It leaves room for a prologue. */
    static final int SAFE_REGION_BYTES = 7000;
}
