package dev.merapi.internal.bytecode;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Builder;
import dev.merapi.internal.ir.KernelCode;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.Terminator;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.ir.Verifier;
import dev.merapi.internal.kernel.BlockShape;
import dev.merapi.internal.kernel.ElementType;
import dev.merapi.internal.kernel.Invocation;
import dev.merapi.internal.kernel.Pointer;
import dev.merapi.internal.kernel.Region;
import dev.merapi.kernel.Constant;
import dev.merapi.kernel.DeviceFunction;
import dev.merapi.kernel.DevicePtr;
import dev.merapi.kernel.KernelBody;
import java.lang.ref.WeakReference;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ShapeCacheTest {
    record Pair<A, B>(A first, B second) {}

    private static final DevicePtr<Long> OUT = Pointer.global(ElementType.LONG, Region.NONE, 0x1000, 8);

    private static final long[] TABLE = {1, 2};

    private final AtomicInteger compilations = new AtomicInteger();
    private final ShapeCache<KernelCode> cache = new ShapeCache<>(32, true, code -> {
        compilations.incrementAndGet();
        Verifier.verify(code.entry());
        return code;
    });

    private static Invocation invocation(KernelBody body) {
        return new Invocation(body, BlockShape.ANY, 8, 1, 1, 0);
    }

    private Bound<KernelCode> bind(DeviceFunction<Long, Long> function) {
        return cache.bind(invocation(t -> OUT.set(0, function.apply(t.globalIndex()))));
    }

    private static DeviceFunction<Long, Long> plus(Number amount) {
        return x -> amount == null ? x : x + amount.longValue();
    }

    @Test
    void newValuesOfAKnownShapeOnlyChangeTheArguments() {
        Bound<KernelCode> first = bind(plus(77L));
        Bound<KernelCode> second = bind(plus(99L));
        assertThat(second.kernel()).isSameAs(first.kernel());
        assertThat(first.words()).contains(77).doesNotContain(99);
        assertThat(second.words())
                .contains(99)
                .hasSameSizeAs(second.kernel().entry().parameters());
        assertThat(second.pointers()).containsExactly(Pointer.of(OUT));
        assertThat(second.words()[second.pointerWords()[0]]).isEqualTo(0x1000);
    }

    @Test
    void classesNullsAndConstantsMakeAShape() {
        for (int round = 0; round < 2; round++) {
            for (Number amount : new Number[] {round, 1.5, null}) bind(plus(amount));
            for (Constant factor : List.of(new Constant(2), new Constant(3))) bind(x -> x * factor.value());
        }
        assertThat(compilations).hasValue(5);
    }

    @Test
    void aFieldThatTheCodeNeverReadsIsNoPartOfTheShape() {
        for (Object unread : List.of("text", 1, new Object())) {
            Pair<Long, Object> pair = new Pair<>(4L, unread);
            bind(x -> x + pair.first());
        }
        assertThat(compilations).hasValue(1);
    }

    @Test
    void shapesThatReadOneTableDoNotEvictEachOther() {
        for (int round = 0; round < 2; round++) {
            for (Number amount : new Number[] {1, 1.5}) {
                DeviceFunction<Long, Long> first = x -> TABLE[x.intValue()];
                bind(first.andThen(plus(amount)));
            }
        }
        assertThat(compilations).hasValue(2);
    }

    @Test
    void threadsThatMissTogetherCompileOnce() throws InterruptedException {
        List<Thread> threads = IntStream.range(0, 16)
                .mapToObj(i -> Thread.startVirtualThread(() -> bind(plus(i))))
                .toList();
        for (Thread thread : threads) thread.join();
        assertThat(compilations).hasValue(1);
    }

    @Test
    void theSwitchLeavesOutBoundsChecks() {
        int[] table = {1, 2};
        Invocation checked = invocation(t -> OUT.set(t.globalIndex(), (long) table[t.threadIndex()]));
        assertThat(faults(cache, checked)).isEqualTo(2);
        assertThat(faults(new ShapeCache<>(32, false, code -> code), checked)).isZero();
    }

    private static long faults(ShapeCache<KernelCode> cache, Invocation invocation) {
        return cache.bind(invocation).kernel().entry().blocks().stream()
                .filter(block -> block.terminator() instanceof Terminator.Fault)
                .count();
    }

    @Test
    @SuppressWarnings("unchecked") // the class is compiled here
    void theCacheKeepsNeitherCapturedObjectsNorTheirLoader(@TempDir Path folder) throws Exception {
        Path source = Files.writeString(folder.resolve("Step.java"), """
                public class Step implements dev.merapi.kernel.DeviceFunction<Long, Long> {
                    long by = 3;
                    public Long apply(Long x) { return x + by; }
                }
                """);
        Path merapi = Path.of(DevicePtr.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        assertThat(ToolProvider.getSystemJavaCompiler()
                        .run(null, null, null, "-proc:none", "-cp", merapi.toString(), source.toString()))
                .isZero();
        URLClassLoader loader = new URLClassLoader(
                new URL[] {folder.toUri().toURL()}, getClass().getClassLoader());
        assertThat(bind((DeviceFunction<Long, Long>)
                                loader.loadClass("Step").getConstructor().newInstance())
                        .words())
                .contains(3);
        loader.close();
        WeakReference<ClassLoader> reference = new WeakReference<>(loader);
        loader = null;
        for (int i = 0; i < 5 && reference.get() != null; i++) System.gc();
        assertThat(reference.get()).isNull();
    }

    @Test
    void aResultsTypeFollowsFromTheCodeAndItsCaptures() {
        for (Object tag : List.of(1, 2.5f)) {
            ElementType<Pair<Long, Object>> type = ResultTypes.of(i -> i % 2 == 0 ? null : new Pair<>(i, tag));
            assertThat(type).isSameAs(ElementType.ofValue(new Pair<>(1L, tag)));
        }
    }

    @Test
    void resultsWithoutOneStorableTypeAreRefused() {
        List<DeviceFunction<Long, Object>> probes =
                List.of(i -> i > 0 ? (Object) 1 : (Object) 1.5, i -> "n" + i, i -> new int[2], i -> null);
        for (DeviceFunction<Long, Object> probe : probes) {
            assertThatThrownBy(() -> ResultTypes.of(probe))
                    .isInstanceOfSatisfying(
                            ComputeException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.UNSUPPORTED_TYPE));
        }
    }

    @Test
    void libraryCodeHasNoFaultsAndSharesItsProcedures() throws NoSuchMethodException {
        Block entry = new Block();
        Value x = entry.addParameter(Type.F64);
        Value n = entry.addParameter(Type.I32);
        Builder builder = new Builder(entry);
        Method sine = Math.class.getMethod("sin", double.class);
        Value exponent = Library.inline(builder, Math.class.getMethod("divideExact", int.class, int.class), n, n);
        Value twice = Library.inline(builder, sine, Library.inline(builder, sine, x));
        builder.returns(
                Library.inline(builder, Math.class.getMethod("scalb", double.class, int.class), twice, exponent));
        Procedure procedure = new Procedure("f", Type.F64, entry);
        Verifier.verify(procedure);
        assertThat(procedure.withCallees())
                .hasSize(2)
                .allSatisfy(each ->
                        assertThat(each.blocks()).noneMatch(block -> block.terminator() instanceof Terminator.Fault));
    }
}
