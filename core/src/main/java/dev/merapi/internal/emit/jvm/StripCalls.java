package dev.merapi.internal.emit.jvm;

import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.CD_long;
import static java.lang.constant.ConstantDescs.CD_void;

import dev.merapi.internal.ir.Value;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.util.List;

/** Writes the methods through which a long loop asks how to run its next strip. */
record StripCalls(VariableLayout layout, Strips.Cut cut, int loop) {
    private static final ClassDesc PACE = ClassDesc.of(Pace.class.getName());
    private static final ClassDesc LANES = ClassDesc.of(StripLanes.class.getName());
    private static final ClassDesc WORDS = CD_long.arrayType();

    void writePace(CodeBuilder code) {
        if (cut.isIndependent()) pushLanes(code);
        code.aload(0)
                .getfield(Locals.RUNNER, "pace", PACE)
                .loadConstant(loop)
                .loadConstant(cut.start().trips)
                .invokevirtual(PACE, "next", MethodTypeDesc.of(CD_long, CD_int, CD_int));
        if (cut.isIndependent())
            code.lload(code.parameterSlot(0))
                    .invokeinterface(LANES, "begin", MethodTypeDesc.of(CD_long, CD_int, CD_long, CD_long));
        code.lreturn();
    }

    /** Writes what stands for the strip's function: it calls the scalar form's method, or hands the arguments to the lanes. */
    void writeChoice(CodeBuilder code, String scalar) {
        Plan strip = layout.planOf(cut.strip());
        List<Value> parameters = cut.strip().parameters();
        int first = code.allocateLocal(TypeKind.LONG);
        int words = code.allocateLocal(TypeKind.REFERENCE);
        pushWord(code, cut.counter());
        code.lstore(first);
        pushLanes(code)
                .invokeinterface(LANES, "arguments", MethodTypeDesc.of(WORDS, CD_int))
                .dup()
                .astore(words);
        code.ifThenElse(
                Opcode.IFNONNULL,
                lanes -> {
                    for (int i = 0; i < parameters.size(); i++) {
                        pushWord(lanes.aload(words).loadConstant(i), i);
                        lanes.lastore();
                    }
                    pushFrames(pushLanes(lanes))
                            .invokeinterface(LANES, "run", MethodTypeDesc.of(CD_void, CD_int, WORDS));
                },
                other -> {
                    other.aload(0);
                    for (int i = 0; !strip.isFramed() && i < parameters.size(); i++)
                        other.loadLocal(JvmArithmetic.kindOf(parameters.get(i).type()), other.parameterSlot(i));
                    other.invokevirtual(JvmEmitter.KERNEL, scalar, JvmEmitter.signatureOf(strip));
                });
        pushFrames(pushLanes(code))
                .loadConstant(Strips.FIRST_OUTPUT + cut.counter())
                .laload()
                .lload(first)
                .lsub();
        code.invokeinterface(LANES, "end", MethodTypeDesc.of(CD_void, CD_int, CD_long))
                .return_();
    }

    private void pushWord(CodeBuilder code, int index) {
        Plan strip = layout.planOf(cut.strip());
        Value parameter = cut.strip().parameters().get(index);
        if (strip.isFramed()) {
            pushFrames(code)
                    .loadConstant(layout.frameOffsetOf(strip) + strip.slotOf(parameter))
                    .laload();
        } else {
            code.loadLocal(JvmArithmetic.kindOf(parameter.type()), code.parameterSlot(index));
            new JvmArithmetic(code).toWord(parameter.type());
        }
    }

    private CodeBuilder pushLanes(CodeBuilder code) {
        return code.aload(0).getfield(Locals.RUNNER, "lanes", LANES).loadConstant(loop);
    }

    private static CodeBuilder pushFrames(CodeBuilder code) {
        return code.aload(0).getfield(Locals.RUNNER, "frames", WORDS);
    }
}
