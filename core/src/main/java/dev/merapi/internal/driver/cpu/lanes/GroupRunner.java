package dev.merapi.internal.driver.cpu.lanes;

import dev.merapi.internal.emit.jvm.BlockRunner;

/** One form of a kernel, on one core. */
interface GroupRunner {
    /** Runs some groups of a block, counted row by row. Gives false if the launch has been aborted. */
    boolean run(long block, int from, int to);

    /**
     * The scalar form.
     *
     * @param row the threads in a row
     * @param width those in a group
     */
    record OneByOne(BlockRunner runner, int row, int width) implements GroupRunner {
        @Override
        public boolean run(long block, int from, int to) {
            return runner.run(block, firstThreadOf(from), firstThreadOf(to));
        }

        private int firstThreadOf(int group) {
            if (width == 1) return group;
            int groups = Math.ceilDiv(row, width);
            return group / groups * row + group % groups * width;
        }
    }
}
