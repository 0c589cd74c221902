package dev.merapi.internal.spirv.module;

import dev.merapi.internal.spirv.module.DataType.Kind;
import dev.merapi.internal.spirv.module.DataType.Member;
import dev.merapi.internal.spirv.module.Decorations.Decoration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Makes types from their declarations. One reader serves all the modules of a program, so that their types compare. */
public final class TypeReader {
    private static final Set<Integer> VECTOR_SIZES = Set.of(2, 3, 4, 8, 16);

    private final Map<String, Integer> shapes = new HashMap<>();
    private final ConstantFolder folder;

    public TypeReader(ConstantFolder folder) {
        this.folder = folder;
    }

    void read(SpirvModule module, Instruction in) {
        DataType type = switch (in.opcode()) {
            case TYPE_VOID -> simple(Kind.VOID, 0, null);
            case TYPE_OPAQUE -> simple(Kind.OPAQUE, 0, null);
            case TYPE_BOOL -> simple(Kind.BOOL, 1, null);
            case TYPE_EVENT -> simple(Kind.EVENT, 8, null);
            case TYPE_INT -> number(in, Kind.INTEGER, 8);
            case TYPE_FLOAT -> number(in, Kind.FLOAT, 16);
            case TYPE_VECTOR -> vector(module, in);
            case TYPE_ARRAY -> array(module, in);
            case TYPE_STRUCT -> struct(module, in);
            case TYPE_FUNCTION -> function(module, in);
            case TYPE_POINTER -> pointer(module, in);
            case TYPE_FORWARD_POINTER -> {
                in.require(!module.definitions.containsKey(in.word(0)), "the pointer is already defined");
                yield module.types.getOrDefault(in.word(0), simple(Kind.POINTER, 8, StorageClass.at(in, 1)));
            }
            default -> throw new AssertionError(in);
        };
        in.limit(type.depth, Limits.TYPE_DEPTH, "levels of nested types");
        module.types.put(in.word(0), type);
    }

    private DataType make(
            Kind kind,
            long bytes,
            int alignment,
            long count,
            List<Member> members,
            long stride,
            @Nullable StorageClass storage) {
        StringBuilder key = new StringBuilder(kind + " " + bytes + " " + count + " " + stride + " " + storage);
        for (Member member : members)
            key.append(' ').append(member.type().shape).append('@').append(member.offset());
        int shape = shapes.computeIfAbsent(key.toString(), _ -> shapes.size());
        return new DataType(shape, kind, bytes, alignment, count, members, stride, storage);
    }

    private DataType simple(Kind kind, int bytes, @Nullable StorageClass storage) {
        return make(kind, bytes, Math.max(bytes, 1), 0, List.of(), 0, storage);
    }

    private DataType number(Instruction in, Kind kind, int narrowest) {
        int bits = in.word(1);
        in.require(
                bits >= narrowest && bits <= 64 && Integer.bitCount(bits) == 1,
                "no declared capability allows this width");
        if (kind == Kind.FLOAT && in.length() > 2) throw in.unsupported("floats of another encoding than IEEE 754");
        return simple(kind, bits / 8, null);
    }

    private DataType pointer(SpirvModule module, Instruction in) {
        StorageClass storage = StorageClass.at(in, 1);
        DataType pointer = module.types.getOrDefault(in.word(0), simple(Kind.POINTER, 8, storage));
        in.require(pointer.storage() == storage, "the storage class differs from the forward declaration's");
        pointer.pointTo(module.type(in, in.word(2)));
        return pointer;
    }

    private DataType vector(SpirvModule module, Instruction in) {
        DataType element = module.type(in, in.word(1));
        in.require(
                element.kind == Kind.BOOL || element.kind == Kind.INTEGER || element.kind == Kind.FLOAT,
                "a vector holds numbers or booleans");
        int count = in.word(2);
        in.require(VECTOR_SIZES.contains(count), "a vector has 2, 3, 4, 8 or 16 components");
        int bytes = (int) element.bytes * (count == 3 ? 4 : count);
        return make(Kind.VECTOR, bytes, bytes, count, List.of(new Member(element, 0, 0)), element.bytes, null);
    }

    private DataType array(SpirvModule module, Instruction in) {
        DataType element = sized(module, in, 1);
        long count = folder.integerConstant(module, in, in.word(2));
        in.require(count > 0, "an array's length is not positive");
        Decoration given = module.decorations.find(in.word(0), Decorations.Kind.ARRAY_STRIDE);
        long stride = given == null ? element.bytes : Integer.toUnsignedLong(given.value());
        in.require(stride >= element.bytes, "an array's stride is less than its element");
        if (count > Limits.TYPE_BYTES / Math.max(stride, 1)) throw in.pastLimit(Limits.TYPE_BYTES, "bytes in a type");
        return make(
                Kind.ARRAY, count * stride, element.alignment, count, List.of(new Member(element, 0, 0)), stride, null);
    }

    private DataType struct(SpirvModule module, Instruction in) {
        boolean packed = module.decorations.has(in.word(0), Decorations.Kind.PACKED);
        List<Member> members = new ArrayList<>();
        long next = 0;
        long end = 0;
        long leaves = 0;
        int alignment = 1;
        for (int i = 1; i < in.length(); i++) {
            DataType type = sized(module, in, i);
            int wanted = packed ? 1 : type.alignment;
            Decoration given = module.decorations.find(in.word(0), i - 1, Decorations.Kind.OFFSET);
            long offset = given == null ? roundUp(next, wanted) : Integer.toUnsignedLong(given.value());
            members.add(new Member(type, offset, leaves));
            next = offset + type.bytes;
            end = Math.max(end, next);
            leaves += type.leafCount;
            alignment = Math.max(alignment, wanted);
            in.limit(end, Limits.TYPE_BYTES, "bytes in a type");
        }
        return make(Kind.STRUCT, roundUp(end, alignment), alignment, members.size(), members, 0, null);
    }

    private DataType function(SpirvModule module, Instruction in) {
        DataType result = module.type(in, in.word(1));
        List<Member> members = new ArrayList<>();
        members.add(new Member(result.kind == Kind.VOID ? result : sized(module, in, 1), 0, 0));
        for (int i = 2; i < in.length(); i++) members.add(new Member(sized(module, in, i), 0, 0));
        return make(Kind.FUNCTION, 0, 1, members.size(), members, 0, null);
    }

    private static DataType sized(SpirvModule module, Instruction in, int index) {
        DataType type = module.type(in, in.word(index));
        if (!type.isSized()) throw in.notA("a type that has values", in.word(index));
        return type;
    }

    public static long roundUp(long value, int alignment) {
        return Math.ceilDiv(value, alignment) * alignment;
    }
}
