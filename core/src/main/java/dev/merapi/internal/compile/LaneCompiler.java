package dev.merapi.internal.compile;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.merapi.error.ComputeException;
import dev.merapi.internal.artifact.JvmCode;
import dev.merapi.internal.artifact.LaneCode;
import dev.merapi.internal.artifact.LaneSource;
import dev.merapi.internal.cache.Dump;
import dev.merapi.internal.emit.jvm.JvmEmitter;
import dev.merapi.internal.emit.jvm.VectorApi;
import dev.merapi.internal.emit.lanes.Vectorizer;
import dev.merapi.internal.emit.lanes.value.VectorUnit;
import dev.merapi.internal.emit.lanes.work.LaneRefusal;
import dev.merapi.internal.ir.Printer;
import org.jspecify.annotations.Nullable;

/** The second compiler of a processor's kernels, which puts their threads on vector lanes. */
public final class LaneCompiler {
    /** What a dump takes for a row's length, as no launch has said. */
    private static final int USUAL_ROW = 1 << 12;

    private LaneCompiler() {}

    /**
     * The code for a part of a kernel, or null if that part has only its scalar form.
     *
     * @param polls whether a thread may spin until memory changes
     * @param row how many lanes there will mostly be work for: the threads in a row of a block, or the trips of a loop
     */
    public static @Nullable LaneCode compile(
            LaneSource source, JvmCode scalar, boolean polls, LaneSettings settings, int row) {
        try {
            return emit(vectorize(source, scalar, polls, settings, row), scalar);
        } catch (LaneRefusal refusal) {
            return null;
        }
    }

    private static Vectorizer.Result vectorize(
            LaneSource source, JvmCode scalar, boolean polls, LaneSettings settings, int row) {
        if (settings.bits() == 0)
            throw new LaneRefusal("the Vector API has no vectors of 128 bits here, or is not the one expected");
        if (polls && source.loop() == LaneSource.THREADS)
            throw new LaneRefusal("a thread may wait for another in a loop");
        return Vectorizer.run(source, scalar, new VectorUnit(settings.bits(), VectorApi.preferredBits(), 1), row);
    }

    private static LaneCode emit(Vectorizer.Result result, JvmCode scalar) {
        VectorUnit unit = result.unit();
        try {
            JvmCode code =
                    JvmEmitter.emitVectors(result.kernel(), Math.max(1, scalar.warpSize() / unit.lanes()), unit.bits());
            VectorApi.link(code.bytes());
            JvmCode drill = JvmEmitter.emitVectors(Vectorizer.drill(result), 1, unit.bits());
            return new LaneCode(
                    code,
                    drill,
                    unit.lanes(),
                    result.groupBytes(),
                    result.groups() != Vectorizer.Groups.ANY,
                    !result.groupLoops().isEmpty(),
                    result.code().parameters().size(),
                    result.code().results().size());
        } catch (ReflectiveOperationException | LinkageError e) {
            throw new LaneRefusal("this JDK's Vector API is not the one expected: " + e);
        } catch (ComputeException tooLarge) {
            throw new LaneRefusal(String.valueOf(tooLarge.getMessage()));
        }
    }

    /** Writes what would become of each part, and why. */
    static void dump(Dump dump, JvmCode scalar, boolean polls) {
        StringBuilder text = new StringBuilder();
        StringBuilder listing = new StringBuilder();
        if (scalar.lanes().isEmpty()) text.append("scalar: it has no loop whose trips are independent\n");
        for (LaneSource source : scalar.lanes()) {
            text.append(source.loop() == LaneSource.THREADS ? "threads: " : "loop " + source.loop() + ": ");
            try {
                Vectorizer.Result result = vectorize(source, scalar, polls, LaneSettings.current(), USUAL_ROW);
                dump.write(
                        "lanes" + (source.loop() == LaneSource.THREADS ? "" : source.loop()) + ".class",
                        emit(result, scalar).code().bytes());
                text.append(result.unit().lanes())
                        .append(" lanes in vectors of ")
                        .append(result.unit().bits())
                        .append(" bits\n");
                for (String remark : result.remarks())
                    text.append("  ").append(remark).append('\n');
                listing.append('\n').append(Printer.print(result.code()));
            } catch (LaneRefusal refusal) {
                text.append("scalar: ").append(refusal.getMessage()).append('\n');
            }
        }
        dump.write("lanes", text.append(listing).toString().getBytes(UTF_8));
    }
}
