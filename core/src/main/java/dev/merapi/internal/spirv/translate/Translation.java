package dev.merapi.internal.spirv.translate;

import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Builder;
import dev.merapi.internal.ir.Edge;
import dev.merapi.internal.ir.Terminator;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.ir.Variable;
import dev.merapi.internal.kernel.Space;
import dev.merapi.internal.report.Location;
import dev.merapi.internal.spirv.module.ConstantFolder;
import dev.merapi.internal.spirv.module.DataType;
import dev.merapi.internal.spirv.module.Decorations;
import dev.merapi.internal.spirv.module.Decorations.Decoration;
import dev.merapi.internal.spirv.module.GlobalVariable;
import dev.merapi.internal.spirv.module.Instruction;
import dev.merapi.internal.spirv.module.Limits;
import dev.merapi.internal.spirv.module.Linker;
import dev.merapi.internal.spirv.module.Opcode;
import dev.merapi.internal.spirv.module.SpirvModule;
import dev.merapi.internal.spirv.value.Code;
import dev.merapi.internal.spirv.value.MemoryAccesses;
import dev.merapi.internal.spirv.value.Numbers;
import dev.merapi.internal.spirv.value.Pointers;
import dev.merapi.internal.spirv.value.ThreadIndices;
import dev.merapi.internal.spirv.value.TypedValue;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The state of building one kernel, or of checking one program. What a module declares outside its functions is built
 * on first use, in a prologue that precedes all else.
 */
public final class Translation implements ConstantFolder {
    /** The check counts library calls by a guess, and cannot see which copies are unrolled. This is the backstop. */
    private static final long KERNEL_BUDGET = 8L * Limits.KERNEL_OPERATIONS;

    private static final ThreadIndices.Target ANY_TARGET = new ThreadIndices.Target(32, 1024, List.of(), null);

    final InstructionSet instructions;
    public final Code code;
    public final Pointers pointers;
    public final MemoryAccesses memory;
    public final ThreadIndices geometry;
    /** Whether calls are only checked, and not followed. */
    public final boolean checking;

    /** The non-uniform instructions so far, by the label that their operations carry in code that is only analyzed. */
    public final Map<Location, Instruction> nonUniform = new HashMap<>();

    private final boolean analyzed;
    private final Block prologue;
    private final Value globalsAddress;
    private Map<Instruction, TypedValue> globals = new HashMap<>();
    /** No function recurses, so all the inlined copies of one can share its variables. */
    private final Map<Instruction, Variable> variables = new HashMap<>();

    private final Map<Space, Long> reserved = new HashMap<>();
    private @Nullable Variable exchange;
    private boolean linked;

    private Translation(
            InstructionSet instructions,
            Block prologue,
            boolean checking,
            long budget,
            Value globalsAddress,
            Value dimensions,
            ThreadIndices.Target target,
            Set<Space> genericSpaces) {
        this.instructions = instructions;
        this.prologue = prologue;
        this.checking = checking;
        this.globalsAddress = globalsAddress;
        analyzed = target.warpStart() != null;
        linked = !checking;
        code = new Code(prologue, budget);
        pointers = new Pointers(code, genericSpaces);
        memory = new MemoryAccesses(code, pointers);
        geometry = new ThreadIndices(code, target, dimensions);
    }

    public static Translation ofCheck(InstructionSet instructions) {
        return new Translation(
                instructions,
                new Block(),
                true,
                Limits.PROGRAM_OPERATIONS,
                Code.unknown(Type.I64),
                Code.unknown(Type.I64),
                ANY_TARGET,
                Set.of(Space.SHARED, Space.PRIVATE));
    }

    /** For initializers: the address of a global variable is a constant. */
    public static Translation ofImage(InstructionSet instructions, long address) {
        Block block = new Block();
        return new Translation(
                instructions,
                block,
                false,
                Limits.PROGRAM_OPERATIONS,
                new Builder(block).i64(address),
                Code.unknown(Type.I64),
                ANY_TARGET,
                Set.of());
    }

    /** The spaces are those, other than global memory, that a generic pointer of the program can point into. */
    public static Translation ofKernel(
            InstructionSet instructions,
            Block entry,
            Value globalsAddress,
            Value dimensions,
            ThreadIndices.Target target,
            Set<Space> genericSpaces) {
        return new Translation(
                instructions, entry, false, KERNEL_BUDGET, globalsAddress, dimensions, target, genericSpaces);
    }

    /** From now on, an import that is still open is an error. */
    public void linked() {
        linked = true;
        globals = new HashMap<>();
    }

    /** Drops what earlier checks built, so that the memory in use is that of one function. */
    public void startFunction() {
        globals = new HashMap<>();
        prologue.body().clear();
        pointers.forgetPlaces();
        code.startFunction();
    }

    public void finishPrologue(Block next) {
        prologue.terminate(new Terminator.Jump(new Edge(next)));
    }

    /** Translates a group instruction. A location is the one mark on an operation that the optimizer keeps. */
    public List<Value> group(Instruction in, Supplier<List<Value>> translate) {
        if (checking || !in.opcode().isNonUniform()) return translate.get();
        Location label = new Location("", "", "", nonUniform.size(), null);
        nonUniform.put(label, in);
        if (analyzed) code.at(label);
        List<Value> result = translate.get();
        code.at(null);
        return result;
    }

    /** The value of a constant, or the address of a module-scope variable. */
    public TypedValue global(SpirvModule module, Instruction user, int id) {
        DataType type = Constants.typeOf(module, user, id);
        Instruction definition = module.definition(user, id);
        TypedValue operand = globals.get(definition);
        if (operand != null) return operand;
        // Building the parts first keeps the translator's large frames out of the recursion.
        SpirvModule.Nesting nesting = module.constants.get(id);
        if (nesting != null) {
            definition.limit(type.parts, Limits.VALUE_PARTS, "parts in one value");
            for (int part : nesting.parts()) global(module, definition, part);
        }
        Block resume = code.block();
        code.moveTo(prologue);
        GlobalVariable variable = module.variables.get(id);
        operand = variable == null
                ? new TypedValue(
                        type, Constants.evaluate(this, module, definition, part -> global(module, definition, part)))
                : TypedValue.of(type, address(user, variable));
        code.moveTo(resume);
        globals.put(definition, operand);
        return operand;
    }

    @Override
    public Set<Integer> checkConstant(SpirvModule module, Instruction definition) {
        return Constants.check(this, module, definition);
    }

    @Override
    public long integerConstant(SpirvModule module, Instruction user, int id) {
        TypedValue operand = global(module, user, id);
        if (operand.type().kind != DataType.Kind.INTEGER || !operand.scalar().isConstant())
            throw user.notA("an integer constant", id);
        return Numbers.toLong(code, operand.type(), operand.scalar(), false).bits();
    }

    private Value address(Instruction user, GlobalVariable variable) {
        if (linked && Linker.isImport(variable.module, variable.id()))
            throw Linker.unresolved(variable.module, variable.id());
        if (variable.isInBlock()) return pointers.to(variable, code.offset(globalsAddress, variable.offset));
        Value address = variable(
                user,
                variable.module,
                variable.declaration,
                Objects.requireNonNull(variable.storage().space),
                variable.type);
        Decoration builtIn = variable.module.decorations.find(variable.id(), Decorations.Kind.BUILT_IN);
        if (builtIn != null) {
            TypedValue value = new TypedValue(variable.type, geometry.builtIn(builtIn, variable.type));
            memory.store(
                    user, TypedValue.of(variable.pointer, address), value, MemoryAccesses.Access.of(variable.type));
        }
        return address;
    }

    /** A pointer to the shared or private memory that belongs to a declaration. */
    public Value variable(Instruction user, SpirvModule module, Instruction declaration, Space space, DataType type) {
        Variable variable = variables.get(declaration);
        if (variable == null) {
            int alignment = alignment(module, declaration, type);
            // With 16 bytes, a back end can join neighbouring accesses to an array.
            variable = reserve(user, space, type.bytes, type.bytes >= 16 ? Math.max(alignment, 16) : alignment);
            variables.put(declaration, variable);
        }
        return pointers.to(variable);
    }

    /** Shared memory with a word for each thread, through which a block's group operations pass values. */
    public Variable exchange(Instruction user) {
        if (exchange == null)
            exchange = reserve(user, Space.SHARED, (long) Long.BYTES * geometry.mostThreads(), Long.BYTES);
        return exchange;
    }

    private Variable reserve(Instruction user, Space space, long bytes, int alignment) {
        long total = checking ? bytes : reserved.merge(space, bytes, Long::sum);
        if (space == Space.SHARED) user.limit(total, Limits.SHARED_BYTES, "bytes of local memory in a kernel");
        else user.limit(total, Limits.PRIVATE_BYTES, "bytes of private memory in a kernel");
        return Variable.of(space, (int) Math.max(bytes, 1), alignment);
    }

    public int alignment(SpirvModule module, Instruction declaration, DataType type) {
        Decoration literal = module.decorations.find(declaration.result(), Decorations.Kind.ALIGNMENT);
        Decoration byId = module.decorations.find(declaration.result(), Decorations.Kind.ALIGNMENT_ID);
        long alignment = literal != null ? literal.value() : byId != null ? plainConstant(module, byId) : 1;
        declaration.require(alignment > 0 && Long.bitCount(alignment) == 1, "its alignment is no power of two");
        declaration.limit(alignment, Limits.ALIGNMENT, "bytes of alignment");
        return Math.max((int) alignment, type.alignment);
    }

    /** A computed alignment could depend on the address of the variable that it aligns. */
    private long plainConstant(SpirvModule module, Decoration decoration) {
        Instruction in = decoration.instruction();
        Opcode opcode = module.definition(in, decoration.value()).opcode();
        if (opcode != Opcode.CONSTANT && opcode != Opcode.SPEC_CONSTANT)
            throw in.unsupported("an alignment that is computed");
        return integerConstant(module, in, decoration.value());
    }
}
