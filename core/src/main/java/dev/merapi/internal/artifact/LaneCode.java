package dev.merapi.internal.artifact;

/**
 * A {@link LaneSource} as a kernel of its own, whose memory is all native. After the source's arguments it takes the addresses of the
 * tables, of shared memory and of its threads' own memory, the bytes from one thread's to the next, the source's threads in a row of a
 * block, and the start and the end of the part of each row that it is to run.
 *
 * @param drill a kernel that only does each of the other's vector operations, on the memory at its one argument
 * @param groupBytes the memory that each of its threads needs
 * @param wholeGroups whether it runs no group that is partly empty
 * @param byRows whether each of its threads runs a part of a row. Else each is one group, and all run
 * @param words its arguments, the added ones included
 * @param results those of a loop's strip
 */
public record LaneCode(
        JvmCode code,
        JvmCode drill,
        int lanes,
        int groupBytes,
        boolean wholeGroups,
        boolean byRows,
        int words,
        int results) {

    public static final int ADDED_WORDS = 7;

    /** Of all memory that it is given. No vector is larger. */
    public static final int ALIGNMENT = 64;

    /** The bytes before shared memory, through which warps exchange values: an int for each thread, and one for each warp. */
    public static final int EXCHANGE_BYTES = 4 * (1024 + 32);

    /** In place of a loop's exit: the lanes have run all whole groups, and the scalar form goes on. */
    public static final int PAUSED = -1;
}
