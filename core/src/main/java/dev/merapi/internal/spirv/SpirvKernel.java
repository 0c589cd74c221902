package dev.merapi.internal.spirv;

import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import dev.merapi.internal.artifact.Target;
import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.KernelCode;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Uniformity;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.ir.Variable;
import dev.merapi.internal.ir.pass.Optimizer;
import dev.merapi.internal.kernel.BlockShape;
import dev.merapi.internal.kernel.Space;
import dev.merapi.internal.spirv.module.DataType;
import dev.merapi.internal.spirv.module.Instruction;
import dev.merapi.internal.spirv.module.Limits;
import dev.merapi.internal.spirv.module.Routine;
import dev.merapi.internal.spirv.module.SpirvModule;
import dev.merapi.internal.spirv.translate.FunctionBody;
import dev.merapi.internal.spirv.translate.Translation;
import dev.merapi.internal.spirv.value.Code;
import dev.merapi.internal.spirv.value.MemoryAccesses;
import dev.merapi.internal.spirv.value.Numbers;
import dev.merapi.internal.spirv.value.ThreadIndices;
import dev.merapi.internal.spirv.value.TypedValue;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;

/** An entry point of a program: its signature, and its code for any device. */
public final class SpirvKernel {
    /** The argument word that holds the device address of the program's block of global memory. */
    public static final int GLOBALS_WORD = 1;
    /** The argument word that holds the number of the grid's dimensions. */
    public static final int DIMENSIONS_WORD = 2;

    private static final int FIRST_WORD = 3;
    private static final int LOCAL_SIZE_ID = 38;

    /** What a parameter's words hold. */
    public enum Kind {
        /** An address in global memory. */
        POINTER,
        /** The offset in bytes of the argument's part of the launch's dynamic shared memory. */
        SHARED,
        /** An integer of 1, 2, 4 or 8 bytes. */
        INTEGER,
        /** A float of 2, 4 or 8 bytes. */
        FLOAT,
        /** A struct, an array or a vector, as its bytes lie in memory, over as many words as that takes. */
        COMPOSITE
    }

    /**
     * One parameter.
     *
     * @param word the index of its first argument word
     * @param alignment for a pointer of either kind, that of what it points to
     * @param type its type, for messages
     */
    public record Parameter(Kind kind, int word, int bytes, int alignment, String type) {}

    private final String name;
    private final Instruction entryPoint;
    private final Routine routine;
    private final List<Parameter> parameters = new ArrayList<>();
    private final int wordCount;
    private final List<Integer> blockSize;
    private final Set<Space> genericSpaces;

    SpirvKernel(
            SpirvModule module,
            Instruction entryPoint,
            Translation checker,
            List<Integer> requested,
            Set<Space> genericSpaces) {
        this.entryPoint = entryPoint;
        this.genericSpaces = genericSpaces;
        name = entryPoint.string(2);
        routine = module.routine(entryPoint, entryPoint.word(1));
        entryPoint.require(
                routine.hasBody() && routine.resultType().kind == DataType.Kind.VOID,
                "a kernel has a body and no result");
        int word = FIRST_WORD;
        for (Instruction in : routine.parameters) {
            checker.code.spend(in, 1);
            Parameter parameter = parameter(in, word);
            parameters.add(parameter);
            word += Math.ceilDiv(parameter.bytes, Long.BYTES);
            in.limit((long) (word - FIRST_WORD) * Long.BYTES, Limits.ARGUMENT_BYTES, "bytes of kernel arguments");
        }
        wordCount = word;
        List<Integer> declared = declaredBlockSize(module, checker);
        if (!declared.isEmpty() && !requested.isEmpty() && !declared.equals(requested)) {
            throw new ComputeException(
                    ErrorCode.INVALID_VALUE,
                    "kernel " + name + " requires blocks of " + declared + ", not " + requested);
        }
        blockSize = declared.isEmpty() ? requested : declared;
    }

    private Parameter parameter(Instruction in, int word) {
        DataType type = valueType(in);
        in.limit(type.bytes, Limits.ARGUMENT_BYTES, "bytes of kernel arguments");
        DataType pointee = type.pointee();
        Kind kind = switch (type.kind) {
            case INTEGER -> Kind.INTEGER;
            case FLOAT -> Kind.FLOAT;
            case VECTOR, ARRAY, STRUCT -> Kind.COMPOSITE;
            case POINTER ->
                switch (type.storage()) {
                    case GLOBAL, CONSTANT, GENERIC -> Kind.POINTER;
                    case LOCAL -> Kind.SHARED;
                    case PRIVATE, INPUT -> throw in.invalid("a kernel cannot take a " + type);
                };
            default -> throw in.invalid("a kernel cannot take a " + type);
        };
        // A local pointer is often cast to a wider type than it is declared with.
        int alignment = pointee == null ? type.alignment : Math.max(pointee.alignment, kind == Kind.SHARED ? 16 : 1);
        return new Parameter(kind, word, (int) type.bytes, alignment, type.toString());
    }

    /** A struct is passed as a pointer to the callee's own copy, but the host gives its bytes. */
    private DataType valueType(Instruction parameter) {
        DataType copied = FunctionBody.copiedType(routine.module, parameter);
        return copied != null ? copied : routine.module.type(parameter, parameter.word(0));
    }

    private List<Integer> declaredBlockSize(SpirvModule module, Translation checker) {
        Instruction mode = module.localSizes.get(entryPoint.word(1));
        if (mode == null) return List.of();
        List<Integer> sizes = new ArrayList<>();
        long threads = 1;
        for (int i = 2; i < 5; i++) {
            long size =
                    mode.word(1) == LOCAL_SIZE_ID ? checker.integerConstant(module, mode, mode.word(i)) : mode.word(i);
            mode.require(size > 0 && size <= Integer.MAX_VALUE / threads, "the block size is out of range");
            threads *= size;
            sizes.add((int) size);
        }
        return List.copyOf(sizes);
    }

    /** {@return the entry point's name} */
    public String name() {
        return name;
    }

    /** {@return the parameters that the user gives} */
    public List<Parameter> parameters() {
        return Collections.unmodifiableList(parameters);
    }

    /** {@return how many words a launch passes, counting the status address in word 0} */
    public int wordCount() {
        return wordCount;
    }

    /** {@return the x, y and z that every launch's blocks must have, or nothing if any will do} */
    public List<Integer> requiredBlockSize() {
        return blockSize;
    }

    /**
     * Translates the kernel anew. The code is not optimized or lowered yet.
     *
     *
     * @throws ComputeException if the kernel needs more private or shared memory than the limits allow, or has a
     *     non-uniform instruction that the lanes of a warp may not reach together
     */
    public KernelCode code(Target target) {
        int warpSize = target.warpSize();
        int maxBlockSize = target.maxBlockSize();
        Block entry = entry();
        Translation translation = translate(entry, new ThreadIndices.Target(warpSize, maxBlockSize, blockSize, null));
        if (warpSize > 1 && !translation.nonUniform.isEmpty()) refuseDivergence(target);
        boolean flat = !blockSize.isEmpty()
                && blockSize.get(1) == 1
                && blockSize.get(2) == 1
                && blockSize.getFirst() <= maxBlockSize;
        return new KernelCode(
                Procedure.kernel(name, entry), flat ? new BlockShape(blockSize.getFirst(), 0) : BlockShape.ANY, target);
    }

    /** Analyzes an optimized copy, since at -O0 every value passes through private memory. */
    private void refuseDivergence(Target target) {
        int warpSize = target.warpSize();
        int maxBlockSize = target.maxBlockSize();
        Block entry = entry();
        Value warpStart = entry.addParameter(Type.I32);
        Translation translation =
                translate(entry, new ThreadIndices.Target(warpSize, maxBlockSize, blockSize, warpStart));
        Procedure copy = Procedure.kernel(name, entry);
        Optimizer.optimize(new KernelCode(copy, BlockShape.ANY, target.without(Target.Feature.OVERLAPPED_TRIPS)));
        // SPIR-V lets lanes skip a non-uniform instruction, but the IR's warp operations wait for every live lane.
        // All other collective operations are uniform in a valid module.
        for (Value operation : Uniformity.divergentCollectives(copy, Uniformity.Group.LIVE_LANES)) {
            Instruction in = translation.nonUniform.get(operation.location());
            if (in == null) continue;
            throw in.unsupported("a non-uniform instruction under a branch that may differ between lanes, "
                    + "while the lanes that skip it go on to a group operation or a barrier,");
        }
    }

    private Block entry() {
        Block entry = new Block();
        for (int i = 0; i < wordCount; i++) entry.addParameter(Type.I64);
        return entry;
    }

    private Translation translate(Block entry, ThreadIndices.Target target) {
        List<Value> words = entry.parameters();
        Translation translation = Translation.ofKernel(
                new KernelInstructions(),
                entry,
                words.get(GLOBALS_WORD),
                words.get(DIMENSIONS_WORD),
                target,
                genericSpaces);
        Code code = translation.code;
        Block body = new Block();
        code.moveTo(body);
        List<TypedValue> arguments = new ArrayList<>();
        for (int i = 0; i < parameters.size(); i++) {
            Parameter parameter = parameters.get(i);
            arguments.add(argument(
                    translation, routine.parameters.get(i), parameter.kind, words.subList(parameter.word, wordCount)));
        }
        FunctionBody.inline(translation, routine, entryPoint, arguments);
        code.returns();
        translation.finishPrologue(body);
        return translation;
    }

    private TypedValue argument(Translation translation, Instruction in, Kind kind, List<Value> words) {
        Code code = translation.code;
        DataType declared = routine.module.type(in, in.word(0));
        if (kind == Kind.SHARED) {
            return TypedValue.of(
                    declared,
                    translation.pointers.advance(
                            translation.pointers.to(Variable.DYNAMIC_SHARED), words.getFirst(), 1));
        }
        DataType type = valueType(in);
        List<Value> values = new ArrayList<>();
        for (DataType.Leaf leaf : code.leaves(in, type)) {
            int word = (int) leaf.offset() / Long.BYTES;
            int shift = (int) leaf.offset() % Long.BYTES * 8;
            Value bits = code.shiftRight(words.get(word), shift);
            // A member of a packed struct may straddle two words.
            if (shift + leaf.type().bits() > 64) bits = code.or(bits, code.shiftLeft(words.get(word + 1), 64 - shift));
            values.add(Numbers.fromBits(code, leaf.type(), bits));
        }
        if (type.equals(declared)) return new TypedValue(type, values);
        TypedValue copy =
                TypedValue.of(declared, translation.variable(entryPoint, routine.module, in, Space.PRIVATE, type));
        translation.memory.store(in, copy, new TypedValue(type, values), MemoryAccesses.Access.of(type));
        return copy;
    }
}
