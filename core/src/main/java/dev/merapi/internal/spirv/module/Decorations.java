package dev.merapi.internal.spirv.module;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The decorations that bear on a module's meaning. The others are hints, and are dropped. */
public final class Decorations {
    /** BY_VALUE is one value of the FuncParamAttr decoration. */
    public enum Kind {
        SPEC_ID,
        ARRAY_STRIDE,
        PACKED,
        BUILT_IN,
        SATURATED,
        OFFSET,
        BY_VALUE,
        ROUNDING,
        LINKAGE,
        ALIGNMENT,
        ALIGNMENT_ID
    }

    /** A decoration, whose own operands start at word {@code first} of its instruction. */
    public record Decoration(Instruction instruction, int first) {
        public int value() {
            return instruction.word(first);
        }
    }

    private record Key(int id, int member, Kind kind) {}

    private static final int WHOLE = -1;

    private final Map<Key, Decoration> all = new HashMap<>();

    /** Reads an annotation, and tells {@code mention} each id that it names. */
    void read(Instruction in, Consumer<Integer> mention) {
        mention.accept(in.word(0));
        switch (in.opcode()) {
            case DECORATE, DECORATE_ID -> add(in, WHOLE, 1);
            case MEMBER_DECORATE -> add(in, member(in, 1), 2);
            case GROUP_DECORATE, GROUP_MEMBER_DECORATE -> {
                boolean members = in.opcode() == Opcode.GROUP_MEMBER_DECORATE;
                for (int i = 1; i < in.length(); i += members ? 2 : 1) {
                    mention.accept(in.word(i));
                    for (Kind kind : Kind.values()) {
                        Decoration shared = find(in.word(0), kind);
                        in.require(shared == null || kind != Kind.LINKAGE, "a group cannot share a linkage name");
                        if (shared != null)
                            all.put(new Key(in.word(i), members ? member(in, i + 1) : WHOLE, kind), shared);
                    }
                }
            }
            default -> {}
        }
    }

    private static int member(Instruction in, int index) {
        in.require(in.word(index) >= 0, "a struct has no such member");
        return in.word(index);
    }

    private void add(Instruction in, int member, int index) {
        Kind kind = switch (in.word(index)) {
            case 1 -> Kind.SPEC_ID;
            case 6 -> Kind.ARRAY_STRIDE;
            case 10 -> Kind.PACKED;
            case 11 -> Kind.BUILT_IN;
            case 28 -> Kind.SATURATED;
            case 35 -> Kind.OFFSET;
            case 38 -> in.word(index + 1) == 2 ? Kind.BY_VALUE : null;
            case 39 -> Kind.ROUNDING;
            case 41 -> Kind.LINKAGE;
            case 44 -> Kind.ALIGNMENT;
            case 46 -> Kind.ALIGNMENT_ID;
            default -> null;
        };
        if (kind != null) all.put(new Key(in.word(0), member, kind), new Decoration(in, index + 1));
    }

    public @Nullable Decoration find(int id, Kind kind) {
        return find(id, WHOLE, kind);
    }

    @Nullable
    Decoration find(int id, int member, Kind kind) {
        return all.get(new Key(id, member, kind));
    }

    public boolean has(int id, Kind kind) {
        return find(id, kind) != null;
    }
}
