package dev.merapi.internal.emit.ptx;

import static dev.merapi.internal.emit.ptx.Assembler.untyped;

import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import java.util.List;
import java.util.StringJoiner;

/**
 * Prints the two sides of a call. Arguments and a single result travel in registers. The ABI allows only one result, so
 * several travel as one array of 8-byte words, which ptxas keeps in registers too.
 */
final class PtxCalls {
    private final Assembler out;
    private final PtxSymbols symbols;

    PtxCalls(Assembler out, PtxSymbols symbols) {
        this.out = out;
        this.symbols = symbols;
    }

    static String argument(int index) {
        return "argument" + index;
    }

    static String signature(Procedure function, PtxSymbols symbols) {
        StringJoiner declared = new StringJoiner(", ", "(", ")");
        for (int i = 0; i < function.parameters().size(); i++)
            declared.add(".reg " + untyped(passed(function.parameters().get(i).type())) + " " + argument(i));
        List<Type> results = function.results();
        String result = switch (results.size()) {
            case 0 -> "";
            case 1 -> "(.reg " + untyped(passed(results.getFirst())) + " result) ";
            default -> "(" + array("result", results) + ") ";
        };
        return ".func " + result + symbols.name(function) + declared;
    }

    private static String array(String name, List<Type> results) {
        return ".param .align 8 .b8 " + name + "[" + results.size() * Long.BYTES + "]";
    }

    /** A predicate cannot be a parameter or a result, so it travels as 0 or 1. */
    private static Type passed(Type type) {
        return type == Type.BOOL ? Type.I32 : type;
    }

    void receive(Value value, String opcode, String from) {
        if (value.type() != Type.BOOL) out.op(opcode + untyped(value.type()), out.register(value), from);
        else out.op("setp.ne.b32", out.register(value), out.compute(Type.I32, opcode + ".b32", from), "0");
    }

    private String send(Value value) {
        return value.type() == Type.BOOL
                ? out.compute(Type.I32, "selp.b32", "1", "0", out.register(value))
                : out.register(value);
    }

    void giveBack(List<Value> results) {
        for (int i = 0; i < results.size(); i++) {
            String type = untyped(passed(results.get(i).type()));
            if (results.size() == 1) out.op("mov" + type, "result", send(results.get(i)));
            else out.op("st.param" + type, "[result+" + i * Long.BYTES + "]", send(results.get(i)));
        }
    }

    void call(Procedure callee, Value call) {
        StringJoiner arguments = new StringJoiner(", ", "(", ")");
        for (Value argument : call.operands()) arguments.add(send(argument));
        List<Type> types = callee.results();
        if (types.isEmpty()) {
            out.op("call", symbols.name(callee), arguments.toString());
        } else if (types.size() == 1) {
            String result = out.temporary(passed(call.type()));
            out.op("call", "(" + result + ")", symbols.name(callee), arguments.toString());
            receive(call, "mov", result);
        } else {
            out.line("{");
            out.op(array("returned", types));
            out.op("call", "(returned)", symbols.name(callee), arguments.toString());
            for (int i = 0; i < types.size(); i++) {
                Type type = passed(types.get(i));
                out.op("ld.param" + untyped(type), out.part(call, i, type), "[returned+" + i * Long.BYTES + "]");
            }
            out.line("}");
        }
    }

    void result(int index, Value result) {
        receive(result, "mov", out.part(result.operand(0), index, passed(result.type())));
    }
}
