package dev.merapi.internal.bytecode.classfile;

import static java.lang.constant.ConstantDescs.CD_CallSite;
import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.MTD_void;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.constant.DynamicCallSiteDesc;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Phaser;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SymbolsTest {
    private static final int SITES = 3_000;
    private static final int THREADS = 4;

    /** Its method {@code run} has dynamic calls, each with its own number as a constant. */
    private static final byte[] FILE = ClassFile.of()
            .build(
                    ClassDesc.of("Sites"),
                    type -> type.withMethodBody("run", MTD_void, ClassFile.ACC_STATIC, SymbolsTest::callSites));

    private static void callSites(CodeBuilder code) {
        DirectMethodHandleDesc bootstrap = ConstantDescs.ofCallsiteBootstrap(CD_Object, "link", CD_CallSite);
        for (int i = 0; i < SITES; i++) code.invokedynamic(DynamicCallSiteDesc.of(bootstrap, "call", MTD_void, i));
        code.return_();
    }

    private static final class Loader extends ClassLoader {
        private final Class<?> type = defineClass("Sites", FILE, 0, FILE.length);

        @Override
        public InputStream getResourceAsStream(String name) {
            return new ByteArrayInputStream(FILE);
        }
    }

    @Test
    void threadsThatFirstReadAClassTogetherGetEachCallSiteRight() throws Exception {
        List<Integer> expected = IntStream.range(0, SITES).boxed().toList();
        try (ExecutorService pool = Executors.newFixedThreadPool(THREADS)) {
            for (int round = 0; round < 20; round++) {
                MethodCode code = ClassCode.find(new Callee(new Loader().type, "run", "()V"));
                Phaser start = new Phaser(THREADS);
                Callable<List<Integer>> read = () -> {
                    start.arriveAndAwaitAdvance();
                    return code.instructions.subList(0, SITES).stream()
                            .map(call -> (Integer)
                                    code.symbols.site(call).constants().getFirst())
                            .toList();
                };
                for (Future<List<Integer>> numbers : pool.invokeAll(Collections.nCopies(THREADS, read)))
                    assertThat(numbers.get()).isEqualTo(expected);
            }
        }
    }
}
