package dev.merapi.kernel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.merapi.runtime.Context;
import dev.merapi.runtime.Graph;
import dev.merapi.runtime.Grid;
import dev.merapi.testing.OnEveryDevice;
import java.io.Serializable;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Loops whose checks are made before them must store and throw what the same Java does on the host. */
class HoistedChecksTest {
    private static final int LENGTH = 48;
    private static final int MAX = Integer.MAX_VALUE;
    private static final int MIN = Integer.MIN_VALUE;

    private interface Walk extends Serializable {
        void run(DevicePtr<Integer> in, DevicePtr<Integer> out, Way way);
    }

    /** A counter's values, the index {@code scale * counter + offset} of each, and the position of the pointer that is read. */
    private record Way(int from, int to, int step, int scale, int offset, long position) {
        int index(int counter) {
            return scale * counter + offset;
        }
    }

    private static final List<Way> WAYS = List.of(
            new Way(0, 0, 1, 1, -5, 0),
            new Way(0, 23, 2, 2, 0, 0),
            new Way(0, 23, 1, -2, 46, 0),
            new Way(-8, 15, 3, 1, 0, 8),
            // Some walks stay just inside, and the others fault in their last trip.
            new Way(0, LENGTH - 1, 1, 1, 0, 0),
            new Way(0, LENGTH, 1, 1, 0, 0),
            new Way(0, LENGTH, 1, 1, 1, 0),
            new Way(0, LENGTH, 1, 1, 2, 0),
            new Way(0, LENGTH, 1, 1, 0, 1),
            new Way(0, 24, 1, -1, 22, 0),
            // In the first trip, or in the last of a walk that goes down.
            new Way(0, 24, 1, 1, -1, 0),
            new Way(0, 24, 1, 0, 3, 0),
            new Way(0, 24, 1, 1, 0, -1),
            new Way(0, 24, 2, 0, 3, LENGTH - 3),
            // In a middle trip.
            new Way(0, 24, 2, 5, 0, 0),
            // The index wraps, and is inside again in the last trip.
            new Way(0, 17, 1, 1 << 28, 0, 0),
            new Way(0, 16, 1, 1 << 28, 0, 0),
            new Way(0, 24, 1 << 16, 1 << 16, 0, 0),
            new Way(0, 24, 1, 1, MAX - 9, -(MAX - 9L)),
            // The counter wraps, or goes the wrong way.
            new Way(MAX - 22, MAX, 3, 1, 22 - MAX, 0),
            new Way(MIN, MIN + 22, 3, 1, MIN, 0),
            new Way(5, 24, -1, 1, 0, 0),
            new Way(0, MAX, 1, 1, 0, 0));

    private static final List<Walk> WALKS = List.of(
            (in, out, way) -> {
                for (int i = way.from; i < way.to; i++) out.set(i - way.from, in.get(way.index(i)));
            },
            (in, out, way) -> {
                for (int i = way.from; i < way.to; i += 3) {
                    out.set(0, out.get(0) * 3 + in.get(way.index(i)));
                    out.set(1, out.get(1) * 3 + in.get(way.index(i) + 1));
                }
            },
            (in, out, way) -> {
                for (int i = way.from; i <= way.to; i += way.step) out.set(0, out.get(0) * 3 + in.get(way.index(i)));
            },
            (in, out, way) -> {
                int place = way.index(way.to);
                for (int i = way.to; i >= way.from; i--, place -= way.scale) out.set(way.to - i, in.get(place));
            },
            (in, out, way) -> {
                for (long i = way.from; i < way.to; i++)
                    out.set(i - way.from, in.get(way.index((int) i) * (long) way.step) / way.scale);
            },
            (in, out, way) -> {
                // It ends before it comes to some of the indices that are outside.
                for (int i = way.from; i < way.to; i++) {
                    int found = in.get(way.index(i));
                    if (found == 130) break;
                    if (found % 2 == 0) out.set(found - 90, i);
                }
            });

    @OnEveryDevice
    void aLoopStoresAndThrowsAsOnTheHost(Context context) {
        DevicePtr<Integer> in = Buffers.of(
                context, int.class, IntStream.range(100, 100 + LENGTH).boxed().toList());
        DevicePtr<Integer> out = Buffers.zeros(context, int.class, LENGTH);
        for (Walk walk : WALKS) {
            for (Way way : WAYS) {
                String name = "walk " + WALKS.indexOf(walk) + " on " + way;
                DevicePtr<Integer> moved = in.plus(way.position);
                KernelBody body = _ -> walk.run(moved, out, way);
                Throwable wanted = catchThrowable(() -> body.run(null));
                List<Integer> stored = take(context, out);
                Throwable thrown = catchThrowable(() -> run(context, body));
                assertThat(take(context, out)).as(name).isEqualTo(stored);
                if (wanted == null) {
                    assertThat(thrown).as(name).isNull();
                } else {
                    assertThat(thrown)
                            .as(name)
                            .hasSameClassAs(wanted)
                            .hasMessageStartingWith(wanted.getMessage() + " ");
                    assertThat(lineOf(thrown)).as(name).isEqualTo(lineOf(wanted));
                }
            }
        }
    }

    /** In a graph, so that the simulator too runs the compiled code. */
    private static void run(Context context, KernelBody body) {
        try (Graph graph = context.record(commands -> commands.launch(Grid.of(1), body))) {
            context.queue().replay(graph);
            context.queue().finish();
        }
    }

    /** Gives the elements, and leaves zeros. */
    private static List<Integer> take(Context context, DevicePtr<Integer> data) {
        List<Integer> elements = Buffers.read(context, data);
        context.queue().copy(MemorySegment.ofArray(new int[LENGTH]), data);
        return elements;
    }

    private static int lineOf(Throwable fault) {
        return Arrays.stream(fault.getStackTrace())
                .filter(frame -> frame.getClassName().equals(HoistedChecksTest.class.getName()))
                .findFirst()
                .orElseThrow()
                .getLineNumber();
    }
}
