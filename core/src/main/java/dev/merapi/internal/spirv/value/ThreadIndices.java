package dev.merapi.internal.spirv.value;

import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.kernel.Coordinate;
import dev.merapi.internal.spirv.module.DataType;
import dev.merapi.internal.spirv.module.Decorations.Decoration;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** A thread's place in its launch: the built-in variables, and the indices that group operations need. All are I32s. */
public final class ThreadIndices {
    /**
     * What is known of the device, and the block size that is required, if any.
     *
     * @param warpStart in code that is only analyzed, an I32 that stands for the index of the warp's first thread, and
     *     so shows that all lanes agree on it
     */
    public record Target(
            int warpSize,
            int maxBlockSize,
            List<Integer> blockSize,
            @Nullable Value warpStart) {}

    private final Code code;
    private final Target target;
    private final Value dimensions;

    public ThreadIndices(Code code, Target target, Value dimensions) {
        this.code = code;
        this.target = target;
        this.dimensions = dimensions;
    }

    public int warpSize() {
        return target.warpSize;
    }

    /** No block of this kernel has more threads. */
    public int mostThreads() {
        long required = target.blockSize.stream().mapToLong(size -> size).reduce(1, (a, b) -> a * b);
        return target.blockSize.isEmpty() ? target.maxBlockSize : Math.clamp(required, 1, target.maxBlockSize);
    }

    private Value position(Coordinate coordinate, int axis) {
        if (!target.blockSize.isEmpty()) {
            int size = target.blockSize.get(axis);
            if (coordinate == Coordinate.BLOCK_SIZE) return code.i32(size);
            if (coordinate == Coordinate.THREAD_INDEX && size == 1) return code.i32(0);
        }
        return code.emit(new Op.Position(coordinate, axis), Type.I32);
    }

    private Value blockSize(int axis) {
        return position(Coordinate.BLOCK_SIZE, axis);
    }

    public Value threadsInBlock() {
        return code.multiply(code.multiply(blockSize(0), blockSize(1)), blockSize(2));
    }

    public Value indexInBlock() {
        return indexInBlock(axis -> position(Coordinate.THREAD_INDEX, axis));
    }

    public Value indexInBlock(IntFunction<Value> coordinates) {
        return linear(coordinates, this::blockSize);
    }

    private Value linear(IntFunction<Value> index, IntFunction<Value> size) {
        Value plane = code.add(index.apply(1), code.multiply(size.apply(1), index.apply(2)));
        return code.add(index.apply(0), code.multiply(size.apply(0), plane));
    }

    public Value lane() {
        return target.warpSize == 1 ? code.i32(0) : code.emit(new Op.LaneIndex(), Type.I32);
    }

    private Value inWarps(Value threads) {
        return code.binary(Op.Binary.UNSIGNED_DIVIDE, threads, code.i32(target.warpSize));
    }

    private Value warpIndex() {
        return inWarps(target.warpStart != null ? target.warpStart : indexInBlock());
    }

    /** A block's last warp may be short. */
    public Value lanesInWarp() {
        Value before = target.warpStart != null ? target.warpStart : code.subtract(indexInBlock(), lane());
        return Numbers.min(code, code.i32(target.warpSize), code.subtract(threadsInBlock(), before), true);
    }

    /** An I64 with a bit for each lane before this one. */
    public Value lanesBefore() {
        return code.subtract(ownLane(), code.i64(1));
    }

    public Value ownLane() {
        return code.binary(Op.Binary.SHIFT_LEFT, code.i64(1), lane());
    }

    public Value allLanes() {
        return code.binary(Op.Binary.UNSIGNED_SHIFT_RIGHT, code.i64(-1), code.unary(Op.Unary.NEGATE, lanesInWarp()));
    }

    /** A mask of lanes as the four words that SPIR-V has for it. */
    public List<Value> maskWords(Value mask) {
        return List.of(
                code.cast(Type.I32, mask), code.cast(Type.I32, code.shiftRight(mask, 32)), code.i32(0), code.i32(0));
    }

    private Value scaled(Coordinate blocks, int axis) {
        return code.multiply(code.zeroExtend(position(blocks, axis)), code.zeroExtend(blockSize(axis)));
    }

    private Value globalIndex(int axis) {
        return code.add(scaled(Coordinate.BLOCK_INDEX, axis), code.zeroExtend(position(Coordinate.THREAD_INDEX, axis)));
    }

    private static List<Value> axes(IntFunction<Value> axis) {
        return List.of(axis.apply(0), axis.apply(1), axis.apply(2));
    }

    public List<Value> builtIn(Decoration decoration, DataType type) {
        List<Value> values = switch (decoration.value()) {
            case 24 -> axes(axis -> position(Coordinate.BLOCK_COUNT, axis)); // NumWorkgroups
            case 25, 32 -> axes(this::blockSize); // WorkgroupSize, EnqueuedWorkgroupSize
            case 26 -> axes(axis -> position(Coordinate.BLOCK_INDEX, axis)); // WorkgroupId
            case 27 -> axes(axis -> position(Coordinate.THREAD_INDEX, axis)); // LocalInvocationId
            case 28 -> axes(this::globalIndex); // GlobalInvocationId
            case 29 -> List.of(indexInBlock()); // LocalInvocationIndex
            case 30 -> List.of(dimensions); // WorkDim
            case 31 -> axes(axis -> scaled(Coordinate.BLOCK_COUNT, axis)); // GlobalSize
            case 33 -> axes(_ -> code.i32(0)); // GlobalOffset
            case 34 ->
                List.of(linear(this::globalIndex, axis -> scaled(Coordinate.BLOCK_COUNT, axis))); // GlobalLinearId
            case 36 -> List.of(lanesInWarp()); // SubgroupSize
            case 37 -> List.of(code.i32(target.warpSize)); // SubgroupMaxSize
            case 38, 39 -> List.of(inWarps(code.offset(threadsInBlock(), target.warpSize - 1))); // NumSubgroups
            case 40 -> List.of(warpIndex()); // SubgroupId
            case 41 -> List.of(lane()); // SubgroupLocalInvocationId
            case 4416 -> maskWords(ownLane()); // SubgroupEqMask
            case 4417 -> maskWords(code.and(allLanes(), code.not(lanesBefore()))); // SubgroupGeMask
            case 4418 -> maskWords(code.and(allLanes(), code.not(code.or(lanesBefore(), ownLane())))); // SubgroupGtMask
            case 4419 -> maskWords(code.or(lanesBefore(), ownLane())); // SubgroupLeMask
            case 4420 -> maskWords(lanesBefore()); // SubgroupLtMask
            default -> throw decoration.instruction().unsupported("the built-in variable " + decoration.value());
        };
        decoration
                .instruction()
                .require(
                        type.holds(DataType.Kind.INTEGER) && type.lanes() == values.size(),
                        "the built-in variable has the wrong type");
        return values.stream()
                .map(value -> Numbers.fromBits(code, type, type.bits() == 64 ? code.zeroExtend(value) : value))
                .toList();
    }
}
