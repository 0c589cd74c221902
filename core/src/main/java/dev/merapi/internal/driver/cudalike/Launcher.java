package dev.merapi.internal.driver.cudalike;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.merapi.internal.artifact.TensorMap;
import dev.merapi.internal.driver.Launch;
import dev.merapi.internal.driver.ffi.NativeLibrary;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The two calls on a stream that nearly every operation makes. One thread at a time launches. */
public final class Launcher {
    // The buffer's layout: a launch's list of five options, the arguments' size, and the arguments.
    private static final int SIZE = 40;
    private static final int WORDS = 48;

    private final Api api;
    private final long stream;

    /** The driver has copied what it needs when a launch returns. */
    private MemorySegment buffer;

    private @Nullable MapEncoder encoder;

    Launcher(Api api, long stream) {
        this.api = api;
        this.stream = stream;
        this.buffer = newBuffer(api, 64);
    }

    /** One whose calls leave the JVM, but reach no driver. */
    public static Launcher idle() {
        return new Launcher(Api.bind(Flavor.CUDA, NativeLibrary.idle()), 0);
    }

    private static MemorySegment newBuffer(Api api, int words) {
        MemorySegment buffer = Arena.ofAuto().allocate(WORDS + (long) words * Long.BYTES, 16);
        long[] options = {
            api.value(DriverConstant.ARGUMENTS),
            buffer.address() + WORDS,
            api.value(DriverConstant.ARGUMENTS_BYTES),
            buffer.address() + SIZE,
            api.value(DriverConstant.ARGUMENTS_END)
        };
        MemorySegment.copy(options, 0, buffer, JAVA_LONG, 0, options.length);
        return buffer;
    }

    /** Puts the maps of the next launch at the end of its arguments. */
    void describe(List<TensorMap> maps, int argumentBytes, long[] words) {
        if (WORDS + argumentBytes > buffer.byteSize()) buffer = newBuffer(api, 2 * argumentBytes / Long.BYTES);
        if (encoder == null) encoder = new MapEncoder(api);
        for (int i = 0; i < maps.size(); i++)
            encoder.encode(
                    maps.get(i), words, buffer, WORDS + argumentBytes - (long) (maps.size() - i) * TensorMap.BYTES);
    }

    public void launch(long function, int argumentBytes, int sharedBytes, Launch launch) {
        long[] words = launch.words();
        if (WORDS + (long) words.length * Long.BYTES > buffer.byteSize()) buffer = newBuffer(api, 2 * words.length);
        MemorySegment.copy(words, 0, buffer, JAVA_LONG, WORDS, words.length);
        buffer.set(JAVA_LONG, SIZE, argumentBytes);
        api.callOnStream(
                DriverCall.LAUNCH,
                function,
                launch.blocksX(),
                launch.blocksY(),
                launch.blocksZ(),
                launch.threadsX(),
                launch.threadsY(),
                launch.threadsZ(),
                sharedBytes,
                stream,
                0,
                argumentBytes == 0 ? 0 : buffer.address());
    }

    public void finish() {
        api.callOnStream(DriverCall.AWAIT_STREAM, stream);
    }
}
