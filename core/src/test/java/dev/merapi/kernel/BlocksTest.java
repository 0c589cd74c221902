package dev.merapi.kernel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.merapi.runtime.Context;
import dev.merapi.runtime.Grid;
import dev.merapi.testing.OnEveryDevice;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

class BlocksTest {
    /** The function x -> scale * x + offset. Composing them is associative and not commutative. */
    record Affine(int scale, long offset) {
        Affine then(Affine next) {
            return new Affine(scale * next.scale, (int) (offset * next.scale + next.offset));
        }
    }

    record Results(Affine total, Affine inclusive, Affine exclusive) {}

    @OnEveryDevice
    void reduceAndScansKeepOrderInBlocksOfEveryShape(Context context) {
        int[][] shapes = {{1, 1, 1}, {7, 1, 1}, {32, 1, 1}, {33, 1, 1}, {100, 1, 1}, {256, 1, 1}, {5, 7, 3}};
        Affine initial = new Affine(3, 11);
        SplittableRandom random = new SplittableRandom(3);
        for (int[] shape : shapes) {
            int size = shape[0] * shape[1] * shape[2];
            List<Affine> values = Stream.generate(() -> new Affine(random.nextInt() | 1, random.nextInt()))
                    .limit(2L * size)
                    .toList();
            DevicePtr<Affine> input = Buffers.of(context, Affine.class, values);
            DevicePtr<Results> output = Buffers.zeros(context, Results.class, values.size());
            context.queue().launch(Grid.blocks(2, 1, 1, shape[0], shape[1], shape[2]), t -> {
                int rank = (t.threadIndexZ() * t.blockSizeY() + t.threadIndexY()) * t.blockSize() + t.threadIndex();
                long index = t.blockIndex() * size + rank;
                Affine mine = input.get(index);
                output.set(
                        index,
                        new Results(
                                Blocks.reduce(t, mine, Affine::then),
                                Blocks.inclusiveScan(t, mine, Affine::then),
                                Blocks.exclusiveScan(t, mine, initial, Affine::then)));
            });
            List<Results> expected = IntStream.range(0, values.size())
                    .mapToObj(i -> {
                        int first = i - i % size;
                        return new Results(
                                values.subList(first, first + size).stream()
                                        .reduce(Affine::then)
                                        .orElseThrow(),
                                values.subList(first, i + 1).stream()
                                        .reduce(Affine::then)
                                        .orElseThrow(),
                                values.subList(first, i).stream().reduce(initial, Affine::then));
                    })
                    .toList();
            assertThat(Buffers.read(context, output)).as(Arrays.toString(shape)).isEqualTo(expected);
        }
    }

    @OnEveryDevice
    void aReduceInALoopStartsAfreshEachTimeInALargeBlock(Context context) {
        int size = Math.min(1024, context.device().maxBlockSize());
        assertThat(Buffers.fromEachThread(context, Grid.blocks(1, size), size, int.class, t -> {
                    int sum = 0;
                    for (int round = 1; round <= t.blockCount() + 2; round++)
                        sum += Blocks.reduce(t, round, Integer::sum);
                    return sum;
                }))
                .containsOnly(6 * size);
    }

    @OnEveryDevice
    void aFaultInTheOperatorIsReportedAndNothingHangs(Context context) {
        assertThatThrownBy(() -> Buffers.fromEachThread(
                        context,
                        Grid.blocks(2, 96),
                        192,
                        int.class,
                        t -> Blocks.inclusiveScan(t, t.threadIndex() == 40 ? 0 : 1, (a, b) -> a / b)))
                .isInstanceOf(ArithmeticException.class);
        assertThat(Buffers.fromEachThread(context, Grid.of(2), 2, long.class, KernelThread::globalIndex))
                .containsExactly(0L, 1L);
    }
}
