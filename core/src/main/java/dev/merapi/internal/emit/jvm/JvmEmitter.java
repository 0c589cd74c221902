package dev.merapi.internal.emit.jvm;

import static java.lang.constant.ConstantDescs.*;

import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import dev.merapi.internal.artifact.JvmCode;
import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.KernelCode;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.pass.lowering.Approximations;
import dev.merapi.internal.kernel.Space;
import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.SwitchCase;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Makes a hidden subclass of {@link BlockRunner} for each kernel, so that HotSpot profiles and compiles it alone. */
public final class JvmEmitter {
    static final ClassDesc KERNEL = ClassDesc.of(JvmEmitter.class.getPackageName(), "Kernel");

    /** The most cases of one switch. A larger choice becomes a tree of methods. */
    private static final int MAX_CASES = 256;

    /** HotSpot inlines no longer method, however hot. */
    private static final int MAX_INLINED_BYTES = 325;

    private static final ClassDesc PACE = ClassDesc.of(Pace.class.getName());
    private static final MethodTypeDesc THREAD_RANGE = MethodTypeDesc.of(CD_void, CD_int, CD_int);

    private final ClassBuilder type;
    private final VariableLayout layout;
    private final int warpSize;

    private JvmEmitter(ClassBuilder type, VariableLayout layout, int warpSize) {
        this.type = type;
        this.layout = layout;
        this.warpSize = warpSize;
    }

    /** Compiles a kernel whose faults and printing have been lowered. It moves long loops into functions. */
    public static JvmCode emit(KernelCode code) {
        Approximations.lower(code.entry());
        List<Strips.Cut> cuts = Strips.cut(code.entry());
        VariableLayout layout = new VariableLayout(code.entry(), code.shape().threads() == 1);
        byte[] classFile;
        try {
            classFile = ClassFile.of().build(KERNEL, type -> new JvmEmitter(type, layout, code.warpSize()).write(cuts));
        } catch (IllegalArgumentException e) {
            throw new ComputeException(
                    ErrorCode.UNSUPPORTED_CODE,
                    code.entry().name() + " does not fit a JVM class: " + e.getMessage(),
                    e);
        }
        return describe(classFile, layout, code.warpSize());
    }

    private static JvmCode describe(byte[] classFile, VariableLayout layout, int warpSize) {
        Plan plan = layout.kernel();
        long threadCost = Integer.MAX_VALUE;
        if (layout.plans.size() == 1 && !plan.flow.hasLoops()) {
            threadCost = 0;
            for (Block block : plan.flow.blocks) threadCost += block.body().size() + 1;
        }
        return new JvmCode(
                classFile,
                layout.tables(),
                warpSize,
                plan.isFramed(),
                plan.flow.waits(),
                layout.holdsInts(Space.SHARED),
                layout.holdsInts(Space.PRIVATE),
                layout.dynamicSharedOffset,
                layout.functionPrivateBytes,
                layout.threadPrivateBytes,
                layout.functionSlots,
                plan.frameSize(),
                !plan.flow.waits() && !layout.usesSharedMemory(),
                threadCost);
    }

    static String nameOf(VariableLayout layout, Plan plan) {
        return plan.isKernel ? "region" : "function" + layout.indexOf(plan.procedure);
    }

    /** A framed function finds its arguments in its frame, and leaves its results in the runner, as any does that has several. */
    static MethodTypeDesc signatureOf(Plan function) {
        if (function.isFramed()) return MTD_void;
        Procedure procedure = function.procedure;
        return MethodTypeDesc.of(
                function.returnsDirectly()
                        ? JvmArithmetic.classOf(procedure.results().getFirst())
                        : CD_void,
                procedure.parameters().stream()
                        .map(parameter -> JvmArithmetic.classOf(parameter.type()))
                        .toList());
    }

    private void write(List<Strips.Cut> cuts) {
        type.withFlags(ClassFile.ACC_FINAL | ClassFile.ACC_SUPER).withSuperclass(Locals.RUNNER);
        type.withMethodBody(
                INIT_NAME,
                MTD_void,
                ClassFile.ACC_PUBLIC,
                code -> code.aload(0)
                        .invokespecial(Locals.RUNNER, INIT_NAME, MTD_void)
                        .return_());
        method(
                "another",
                MethodTypeDesc.of(Locals.RUNNER),
                code -> code.new_(KERNEL)
                        .dup()
                        .invokespecial(KERNEL, INIT_NAME, MTD_void)
                        .areturn());
        Set<Plan> plans = new LinkedHashSet<>(layout.plans);
        for (int loop = 0; loop < cuts.size(); loop++) {
            Plan pace = layout.planOf(cuts.get(loop).pace());
            Plan strip = layout.planOf(cuts.get(loop).strip());
            plans.remove(pace);
            pace(pace, loop, cuts.get(loop).start());
            if (!strip.isFramed() && plans.remove(strip)) strip(strip);
        }
        for (Plan plan : plans) procedure(plan);
    }

    private void pace(Plan plan, int loop, Pace.Start start) {
        method(
                nameOf(layout, plan),
                signatureOf(plan),
                code -> code.aload(0)
                        .getfield(Locals.RUNNER, "pace", PACE)
                        .loadConstant(loop)
                        .loadConstant(start.trips)
                        .invokevirtual(PACE, "next", MethodTypeDesc.of(CD_long, CD_int, CD_int))
                        .lreturn());
    }

    /** It is padded, or HotSpot would compile all of a kernel's loops once more as part of their caller. */
    private void strip(Plan plan) {
        method(nameOf(layout, plan), signatureOf(plan), code -> {
            for (int i = 0; i < MAX_INLINED_BYTES; i++) code.nop();
            new RegionWriter(code, layout, plan, plan.regions.getFirst(), warpSize, Set.of()).write();
        });
    }

    private void procedure(Plan plan) {
        String name = nameOf(layout, plan);
        if (plan.isKernel && !plan.isFramed()) {
            rows(name, plan);
            return;
        }
        if (!plan.isFramed()) {
            region(name, signatureOf(plan), plan, plan.regions.getFirst());
            return;
        }
        MethodTypeDesc signature = plan.isKernel ? THREAD_RANGE : MethodTypeDesc.of(CD_int);
        for (MethodRegion region : plan.regions) region(name + "_" + region.index, signature, plan, region);
        dispatcher(name, name, signature, 0, plan.regions.size());
        if (plan.isKernel) return;
        method(name, MTD_void, code -> {
            code.iconst_0();
            Label loop = code.newBoundLabel();
            code.aload(0)
                    .swap()
                    .invokevirtual(KERNEL, name, MethodTypeDesc.of(CD_int, CD_int))
                    .dup()
                    .ifge(loop)
                    .return_();
        });
    }

    /** A kernel with no frame has one loop, and another for the rows that pass its checks. */
    private void rows(String name, Plan plan) {
        MethodRegion region = plan.regions.getFirst();
        RowChecks checks = new RowChecks(plan);
        boolean twoLoops = !checks.comparisons().isEmpty();
        MethodTypeDesc test = THREAD_RANGE.changeReturnType(CD_boolean);
        region("checked", THREAD_RANGE, plan, region);
        if (twoLoops) {
            method("passes", test, code -> checks.writeTest(code, layout, warpSize));
            method(
                    "unchecked",
                    THREAD_RANGE,
                    code -> new RegionWriter(code, layout, plan, region, warpSize, checks.comparisons()).write());
        }
        method(name, THREAD_RANGE.insertParameterTypes(0, CD_int), code -> {
            if (twoLoops) {
                code.aload(0).iload(2).iload(3).iconst_1().isub().invokevirtual(KERNEL, "passes", test);
                code.ifThen(passed -> passed.aload(0)
                        .iload(2)
                        .iload(3)
                        .invokevirtual(KERNEL, "unchecked", THREAD_RANGE)
                        .return_());
            }
            code.aload(0)
                    .iload(2)
                    .iload(3)
                    .invokevirtual(KERNEL, "checked", THREAD_RANGE)
                    .return_();
        });
    }

    private void region(String name, MethodTypeDesc signature, Plan plan, MethodRegion region) {
        method(name, signature, code -> new RegionWriter(code, layout, plan, region, warpSize, Set.of()).write());
    }

    /** Writes a method that takes the index of a region, and passes its other arguments on to that region's method. */
    private void dispatcher(String name, String prefix, MethodTypeDesc signature, int from, int to) {
        MethodTypeDesc indexed = signature.insertParameterTypes(0, CD_int);
        boolean direct = to - from <= MAX_CASES;
        int stride = direct ? 1 : Math.ceilDiv(to - from, MAX_CASES / 16);
        int count = Math.ceilDiv(to - from, stride);
        for (int i = 0; !direct && i < count; i++) {
            dispatcher(name + "$" + i, prefix, signature, from + i * stride, Math.min(to, from + (i + 1) * stride));
        }
        method(name, indexed, code -> {
            List<SwitchCase> cases = IntStream.range(0, count)
                    .mapToObj(i -> SwitchCase.of(i, code.newLabel()))
                    .toList();
            code.iload(1)
                    .loadConstant(from)
                    .isub()
                    .loadConstant(stride)
                    .idiv()
                    .tableswitch(cases.getFirst().target(), cases);
            for (int i = 0; i < count; i++) {
                code.labelBinding(cases.get(i).target()).aload(0);
                for (int slot = direct ? 2 : 1; slot <= indexed.parameterCount(); slot++) code.iload(slot);
                code.invokevirtual(
                        KERNEL, direct ? prefix + "_" + (from + i) : name + "$" + i, direct ? signature : indexed);
                code.return_(TypeKind.from(signature.returnType()));
            }
        });
    }

    private void method(String name, MethodTypeDesc signature, Consumer<CodeBuilder> body) {
        type.withMethodBody(name, signature, ClassFile.ACC_FINAL, body);
    }
}
