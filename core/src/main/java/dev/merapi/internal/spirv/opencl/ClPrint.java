package dev.merapi.internal.spirv.opencl;

import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.report.Maker;
import dev.merapi.internal.report.Message;
import dev.merapi.internal.report.PrintConversion;
import dev.merapi.internal.spirv.module.DataType;
import dev.merapi.internal.spirv.module.DataType.Kind;
import dev.merapi.internal.spirv.translate.Step;
import dev.merapi.internal.spirv.value.Floats;
import dev.merapi.internal.spirv.value.Pointers;
import dev.merapi.internal.spirv.value.TypedValue;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import org.jspecify.annotations.Nullable;

/** OpenCL's printf. The format is read when the kernel is translated, and the device sends only the numbers. */
final class ClPrint {
    private ClPrint() {}

    static List<Value> translate(Step step) {
        List<Value> success =
                List.of(step.code.constant(step.scalarType(Kind.INTEGER).irType(), 0));
        String format = string(step, 0);
        for (int i = 1; i < step.count(); i++) step.operand(i);
        // A function that is checked on its own may get its strings from its callers.
        if (format == null) return success;
        List<Message> pieces = new ArrayList<>();
        List<Value> values = new ArrayList<>();
        Matcher matcher = PrintConversion.SYNTAX.matcher(format);
        int next = 1;
        for (int at = 0; at < format.length(); ) {
            int percent = format.indexOf('%', at);
            if (percent != at || format.startsWith("%%", at)) {
                String text = percent == at ? "%" : format.substring(at, percent < 0 ? format.length() : percent);
                pieces.add(new Message.Fixed(text));
                at += percent == at ? 2 : text.length();
            } else {
                if (!matcher.region(at, format.length()).lookingAt() || next == step.count())
                    throw step.in.unsupported("a printf format that is malformed or does not fit its arguments");
                pieces.add(argument(step, next++, PrintConversion.of(matcher), values));
                at = matcher.end();
            }
        }
        step.code.effect(new Op.Print(new Message.Made(Maker.Simple.CONCAT, pieces)), values.toArray(Value[]::new));
        return success;
    }

    private static Message argument(Step step, int index, PrintConversion conversion, List<Value> values) {
        if (conversion.letter() == 's')
            return new Message.Fixed(conversion.text(Objects.requireNonNullElse(string(step, index), "")));
        TypedValue operand = step.operand(index);
        DataType type = operand.type();
        boolean fits =
                conversion.isFloat() ? type.holds(Kind.FLOAT) : type.holds(Kind.INTEGER) || type.kind == Kind.POINTER;
        if (!fits || type.lanes() != conversion.lanes())
            throw step.in.unsupported("a printf format that is malformed or does not fit its arguments");
        int first = values.size();
        values.addAll(conversion.isFloat() ? Floats.widen(step.code, operand) : operand.leaves());
        Type held = values.getLast().type();
        Class<?> box = held == Type.F32 ? Float.class : held == Type.F64 ? Double.class : Long.class;
        List<Message> lanes = new ArrayList<>();
        for (int i = first; i < values.size(); i++) lanes.add(new Message.Gathered(box, i));
        return new Message.Made(conversion.withBits(type.bits()), lanes);
    }

    private static @Nullable String string(Step step, int index) {
        Pointers.Within within =
                step.translation.pointers.within(step.pointer(index).scalar());
        byte[] content = within == null ? null : within.variable().content;
        if (within == null || content == null || within.offset() < 0 || within.offset() > content.length) {
            if (step.translation.checking) return null;
            throw step.in.unsupported("a printf string that is not a literal");
        }
        int start = (int) within.offset();
        int end = start;
        while (end < content.length && content[end] != 0) end++;
        step.code.spend(step.in, end - start);
        return new String(content, start, end - start, StandardCharsets.UTF_8);
    }
}
