package dev.merapi.internal.spirv;

import static dev.merapi.error.ErrorCode.INVALID_BINARY;
import static dev.merapi.error.ErrorCode.INVALID_SIZE;
import static dev.merapi.error.ErrorCode.UNSUPPORTED_FEATURE;
import static dev.merapi.internal.spirv.Assembly.BOOL;
import static dev.merapi.internal.spirv.Assembly.FLOAT;
import static dev.merapi.internal.spirv.Assembly.FUNCTION_STORAGE;
import static dev.merapi.internal.spirv.Assembly.GLOBAL_STORAGE;
import static dev.merapi.internal.spirv.Assembly.INT;
import static dev.merapi.internal.spirv.Assembly.KERNEL;
import static dev.merapi.internal.spirv.Assembly.LOCAL_STORAGE;
import static dev.merapi.internal.spirv.Assembly.ONE;
import static dev.merapi.internal.spirv.Assembly.TRUE;
import static dev.merapi.internal.spirv.Assembly.VOID;
import static dev.merapi.testing.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.merapi.error.ErrorCode;
import dev.merapi.internal.artifact.Targets;
import dev.merapi.internal.ir.KernelCode;
import dev.merapi.internal.ir.Verifier;
import dev.merapi.internal.ir.pass.Optimizer;
import dev.merapi.internal.spirv.module.Limits;
import dev.merapi.internal.spirv.module.Opcode;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BadModulesTest {
    private static void refused(ErrorCode code, byte[] module, String... phrases) {
        assertRefused(code, () -> Corpus.load("", module), phrases);
    }

    private static void refused(ErrorCode code, Assembly assembly, String... phrases) {
        refused(code, assembly.bytes(), phrases);
    }

    private static void translates(Assembly assembly) {
        KernelCode code = Corpus.load("", assembly.bytes()).kernel("k").code(Targets.cpu());
        Verifier.verify(code.entry());
        Optimizer.optimize(code);
    }

    private static Assembly emptyKernel(Assembly assembly) {
        return assembly.kernel(_ -> {});
    }

    private static byte[] withWord(int index, int word) {
        return ByteBuffer.wrap(emptyKernel(new Assembly()).bytes())
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(4 * index, word)
                .array();
    }

    @Test
    void aBadHeaderIsRefused() {
        refused(INVALID_SIZE, new byte[0]);
        refused(INVALID_BINARY, new byte[] {9, 8, 7, 6, 5}, "word 0", "magic");
        refused(INVALID_BINARY, withWord(3, -1), "word 3", "id bound");
        refused(INVALID_BINARY, withWord(3, 5), "not within the module's bound");
        refused(UNSUPPORTED_FEATURE, withWord(1, 0x1_0700), "version 1.7");
        refused(
                UNSUPPORTED_FEATURE,
                Arrays.copyOf(withWord(4, 0), Limits.MODULE_BYTES + 4),
                "more than 67108864 bytes");
    }

    @Test
    void versionsFrom10To16Load() {
        for (int minor = 0; minor <= 6; minor++)
            assertThat(Corpus.load("", withWord(1, 0x1_0000 | minor << 8)).kernelNames())
                    .containsExactly("k");
    }

    @Test
    void aModuleThatIsCutAnywhereIsRefusedWithAnOffset() {
        byte[] module = Corpus.module("matmul-O0");
        for (int length = 1; length < module.length; length++)
            refused(INVALID_BINARY, Arrays.copyOf(module, length), "at word ");
    }

    @Test
    void aDanglingIdIsRefusedWithItsOffset() {
        int[] offset = new int[1];
        Assembly assembly = new Assembly().kernel(body -> {
            offset[0] = body.offset();
            body.define(Opcode.I_ADD, INT, ONE, 77);
        });
        refused(INVALID_BINARY, assembly, "word " + offset[0] + " (OpIAdd)", "%77");
        refused(
                INVALID_BINARY,
                emptyKernel(new Assembly(first -> first.add(Opcode.NAME, 77, 'x'))),
                "word 5 (OpName)",
                "%77");
        refused(
                INVALID_BINARY,
                new Assembly().kernel(body -> body.add(Opcode.BRANCH, 77).define(Opcode.LABEL)),
                "%77");
    }

    @Test
    void codeThatNeverRunsIsCheckedToo() {
        refused(
                INVALID_BINARY,
                emptyKernel(new Assembly()).function(20, body -> body.define(Opcode.I_ADD, INT, ONE, 77)),
                "%77");
        refused(
                INVALID_BINARY,
                new Assembly()
                        .kernel(body ->
                                body.add(Opcode.RETURN).add(Opcode.LABEL, 20).define(Opcode.I_ADD, INT, ONE, 77)),
                "%77");
    }

    @Test
    void operandsOfTheWrongTypeAreRefused() {
        refused(
                INVALID_BINARY,
                new Assembly().kernel(body -> body.define(Opcode.F_ADD, FLOAT, ONE, ONE)),
                "is of type int, where float is due");
        refused(INVALID_BINARY, new Assembly().kernel(body -> body.define(Opcode.LOAD, INT, ONE)), "pointer");
        refused(
                INVALID_BINARY,
                new Assembly().kernel(body -> body.define(Opcode.I_ADD, INT, ONE, INT)),
                "%3 is not a value");
    }

    @Test
    void aValueMustDominateItsUses() {
        Assembly assembly = new Assembly().kernel(body -> {
            int sum = body.add(Opcode.BRANCH_CONDITIONAL, TRUE, 20, 21)
                    .add(Opcode.LABEL, 20)
                    .define(Opcode.I_ADD, INT, ONE, ONE);
            body.add(Opcode.BRANCH, 21).add(Opcode.LABEL, 21).define(Opcode.I_ADD, INT, sum, ONE);
        });
        refused(INVALID_BINARY, assembly, "on every path");
    }

    @Test
    void whatIsLackingIsNamed() {
        Map.of(
                        1,
                        "Vulkan",
                        13,
                        "images",
                        17,
                        "pipes",
                        19,
                        "enqueue",
                        5603,
                        "function pointers",
                        9999,
                        "capability 9999")
                .forEach((capability, name) -> refused(
                        UNSUPPORTED_FEATURE,
                        emptyKernel(new Assembly(first -> first.add(Opcode.CAPABILITY, capability))),
                        name));
        refused(
                UNSUPPORTED_FEATURE,
                emptyKernel(new Assembly(first -> first.add(Opcode.MEMORY_MODEL, 1, 2))),
                "32-bit addresses");
        refused(
                UNSUPPORTED_FEATURE,
                new Assembly().kernel(body -> body.define(Opcode.FUNCTION_CALL, VOID, KERNEL)),
                "recursion");
    }

    /** A kernel that calls a function, which calls the next, and so on. */
    private static Assembly calls(int depth, int callsEach) {
        Assembly assembly = new Assembly();
        int caller = KERNEL;
        for (int level = 1; level < depth; level++) {
            int callee = assembly.id();
            assembly.function(
                    caller,
                    body -> IntStream.range(0, callsEach)
                            .forEach(_ -> body.define(Opcode.FUNCTION_CALL, VOID, callee)));
            caller = callee;
        }
        return assembly.function(caller, _ -> {});
    }

    @Test
    void callsAreLimitedInDepthAndInlinedSize() {
        translates(calls(Limits.CALL_DEPTH, 1));
        refused(UNSUPPORTED_FEATURE, calls(Limits.CALL_DEPTH + 1, 1), "64 levels of calls");
        refused(UNSUPPORTED_FEATURE, calls(10_000, 1), "64 levels of calls");
        refused(UNSUPPORTED_FEATURE, calls(60, 2), "1000000 operations");
    }

    @Test
    void nestingIsLimited() {
        Assembly types = new Assembly();
        for (int level = 0, inner = INT; level < 1000; level++) inner = types.define(Opcode.TYPE_STRUCT, inner);
        refused(UNSUPPORTED_FEATURE, emptyKernel(types), "64 levels of nested types");
        IntFunction<Assembly> constants = depth -> {
            Assembly assembly = new Assembly();
            int last = IntStream.range(1, depth)
                    .reduce(
                            ONE,
                            (inner, _) ->
                                    assembly.define(Opcode.SPEC_CONSTANT_OP, INT, Opcode.I_ADD.number, inner, inner));
            return assembly.kernel(body -> body.define(Opcode.I_EQUAL, BOOL, last, ONE));
        };
        translates(constants.apply(Limits.CONSTANT_DEPTH));
        refused(UNSUPPORTED_FEATURE, constants.apply(10_000), "128 levels of nested constants");
    }

    @Test
    void hugeTypesAreRefusedBeforeAnythingIsMadeOfThem() {
        Assembly type = new Assembly();
        type.array(type.array(INT, 1 << 30), 1 << 30);
        refused(UNSUPPORTED_FEATURE, emptyKernel(type), "bytes in a type");

        Assembly global = new Assembly();
        global.define(
                Opcode.VARIABLE,
                global.define(Opcode.TYPE_POINTER, GLOBAL_STORAGE, global.array(INT, 1 << 30)),
                GLOBAL_STORAGE);
        refused(UNSUPPORTED_FEATURE, emptyKernel(global), "bytes of module-scope variables");

        Assembly own = new Assembly();
        int pointer = own.define(Opcode.TYPE_POINTER, FUNCTION_STORAGE, own.array(INT, 1 << 30));
        refused(
                UNSUPPORTED_FEATURE,
                own.kernel(body -> body.define(Opcode.VARIABLE, pointer, FUNCTION_STORAGE)),
                "bytes of private memory");
    }

    private static Assembly withParameters(Assembly assembly, int count, int type) {
        int[] signature =
                IntStream.rangeClosed(0, count).map(i -> i == 0 ? VOID : type).toArray();
        assembly.add(Opcode.FUNCTION, VOID, KERNEL, 0, assembly.define(Opcode.TYPE_FUNCTION, signature));
        for (int i = 0; i < count; i++) assembly.define(Opcode.FUNCTION_PARAMETER, type);
        assembly.define(Opcode.LABEL);
        return assembly.add(Opcode.RETURN).add(Opcode.FUNCTION_END);
    }

    @Test
    void argumentsAreLimitedEachAndTogether() {
        int words = Limits.ARGUMENT_BYTES / Long.BYTES;
        translates(withParameters(new Assembly(), words, INT));
        refused(UNSUPPORTED_FEATURE, withParameters(new Assembly(), words + 1, INT), "4000 bytes of kernel arguments");
        Assembly large = new Assembly();
        refused(
                UNSUPPORTED_FEATURE,
                withParameters(large, 1, large.array(INT, 1001)),
                "4000 bytes of kernel arguments");
    }

    /** A kernel that uses a local array of each size. */
    private static Assembly localArrays(int... bytes) {
        Assembly assembly = new Assembly();
        int element = assembly.define(Opcode.TYPE_POINTER, LOCAL_STORAGE, INT);
        int[] arrays = IntStream.of(bytes)
                .map(size -> assembly.define(Opcode.TYPE_POINTER, LOCAL_STORAGE, assembly.array(INT, size / 4)))
                .map(pointer -> assembly.define(Opcode.VARIABLE, pointer, LOCAL_STORAGE))
                .toArray();
        return assembly.kernel(body -> {
            for (int array : arrays) body.add(Opcode.STORE, body.define(Opcode.ACCESS_CHAIN, element, array, ONE), ONE);
        });
    }

    @Test
    void localMemoryIsLimitedForEachVariableAndForAKernel() {
        String limit = "16777216 bytes of local memory";
        int half = Limits.SHARED_BYTES / 2;
        translates(localArrays(half, half));
        refused(UNSUPPORTED_FEATURE, localArrays(Limits.SHARED_BYTES + 4), limit);
        SpirvKernel tooLarge =
                Corpus.load("", localArrays(half, half + 4).bytes()).kernel("k");
        assertRefused(UNSUPPORTED_FEATURE, () -> tooLarge.code(Targets.cpu()), limit);
    }

    @Test
    void alignmentIsLimited() {
        int variable = 20;
        int alignment = 44;
        for (int storage : new int[] {GLOBAL_STORAGE, LOCAL_STORAGE}) {
            IntFunction<Assembly> aligned = bytes -> {
                Assembly assembly =
                        new Assembly(_ -> {}, notes -> notes.add(Opcode.DECORATE, variable, alignment, bytes));
                assembly.add(Opcode.VARIABLE, assembly.define(Opcode.TYPE_POINTER, storage, INT), variable, storage);
                return assembly.kernel(body -> body.add(Opcode.STORE, variable, ONE));
            };
            translates(aligned.apply(Limits.ALIGNMENT));
            refused(UNSUPPORTED_FEATURE, aligned.apply(2 * Limits.ALIGNMENT), "256 bytes of alignment");
        }
    }

    @Test
    void functionsThatEachFitAreLimitedTogether() {
        Assembly assembly = new Assembly();
        int array = assembly.array(INT, 60_000);
        for (int i = 0; i < 100; i++) assembly.function(assembly.id(), body -> body.define(Opcode.UNDEF, array));
        refused(UNSUPPORTED_FEATURE, emptyKernel(assembly), "16000000 operations in all");
    }

    @Test
    void aTypeThatUnfoldsExponentiallyIsRefusedAsAValue() {
        Assembly assembly = new Assembly();
        int tree = IntStream.range(0, 60)
                .reduce(
                        assembly.define(Opcode.TYPE_STRUCT),
                        (inner, _) -> assembly.define(Opcode.TYPE_STRUCT, inner, inner));
        refused(UNSUPPORTED_FEATURE, assembly.kernel(body -> body.define(Opcode.UNDEF, tree)), "parts in one value");
    }

    @Test
    void aSmallFunctionOfLargeValuesIsRefusedOnceItIsAsLargeAsAKernel() {
        Assembly assembly = new Assembly();
        int array = assembly.array(INT, 60_000);
        assembly.kernel(body -> IntStream.range(0, 1000).forEach(_ -> body.define(Opcode.UNDEF, array)));
        refused(UNSUPPORTED_FEATURE, assembly, "1000000 operations in a function");
    }

    @Test
    void longChainsOfBlocksAndLargeSwitchesTranslate() {
        IntFunction<Assembly> chain = blocks -> new Assembly().kernel(body -> {
            for (int i = 1; i < blocks; i++) {
                int label = body.id();
                body.add(Opcode.BRANCH, label).add(Opcode.LABEL, label);
            }
        });
        translates(chain.apply(Limits.BLOCKS_IN_FUNCTION));
        refused(UNSUPPORTED_FEATURE, chain.apply(Limits.BLOCKS_IN_FUNCTION + 1), "blocks in a function");
        int[] cases = IntStream.range(0, 2 * 16_383 + 2)
                .map(i -> i == 0 ? ONE : i % 2 == 1 ? 20 : i)
                .toArray();
        translates(new Assembly().kernel(body -> body.add(Opcode.SWITCH, cases).add(Opcode.LABEL, 20)));
    }
}
