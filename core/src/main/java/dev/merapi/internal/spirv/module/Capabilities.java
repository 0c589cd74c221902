package dev.merapi.internal.spirv.module;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Properties;

/** Which capabilities a module may declare, and what to call the others. */
public final class Capabilities {
    /** By the specification's numbers and names. */
    public static final Map<Integer, String> ACCEPTED = Map.ofEntries(
            Map.entry(4, "Addresses"),
            Map.entry(5, "Linkage"),
            Map.entry(6, "Kernel"),
            Map.entry(7, "Vector16"),
            Map.entry(8, "Float16Buffer"),
            Map.entry(9, "Float16"),
            Map.entry(10, "Float64"),
            Map.entry(11, "Int64"),
            Map.entry(12, "Int64Atomics"),
            Map.entry(18, "Groups"),
            Map.entry(22, "Int16"),
            Map.entry(38, "GenericPointer"),
            Map.entry(39, "Int8"),
            Map.entry(61, "GroupNonUniform"),
            Map.entry(62, "GroupNonUniformVote"),
            Map.entry(63, "GroupNonUniformArithmetic"),
            Map.entry(64, "GroupNonUniformBallot"),
            Map.entry(65, "GroupNonUniformShuffle"),
            Map.entry(66, "GroupNonUniformShuffleRelative"),
            Map.entry(67, "GroupNonUniformClustered"),
            Map.entry(71, "UniformDecoration"),
            Map.entry(4464, "DenormPreserve"),
            Map.entry(4466, "SignedZeroInfNanPreserve"),
            Map.entry(4467, "RoundingModeRTE"),
            Map.entry(5612, "AtomicFloat32MinMaxEXT"),
            Map.entry(5613, "AtomicFloat64MinMaxEXT"),
            Map.entry(5629, "ExpectAssumeKHR"),
            Map.entry(6025, "BitInstructions"),
            Map.entry(6033, "AtomicFloat32AddEXT"),
            Map.entry(6034, "AtomicFloat64AddEXT"),
            Map.entry(6094, "OptNoneINTEL"));

    private Capabilities() {}

    static void check(Instruction declaration) {
        int number = declaration.word(0);
        if (ACCEPTED.containsKey(number)) return;
        String feature = switch (number) {
            case 0, 1, 2, 3 -> "a Vulkan or OpenGL shader";
            case 13, 14, 15, 20, 43, 44, 46, 47 -> "images or samplers";
            case 17, 60 -> "pipes";
            case 19 -> "device-side enqueue";
            case 58 -> "a required subgroup size or subgroup dispatch";
            case 59 -> "named barriers";
            case 4465, 4468 -> "flushing to zero or rounding towards zero";
            case 5568, 5569 -> "Intel's subgroup instructions";
            case 5603, 5604 -> "function pointers";
            case 5616, 6095 -> "atomics on halves";
            case 5817 -> "arrays of variable length";
            case 5844 -> "integers of arbitrary width";
            case 6016, 6017, 6018, 6019 -> "integer dot products";
            default -> "an extended feature";
        };
        String digits = Integer.toUnsignedString(number);
        String name = names().getProperty(digits, "which no specification that Merapi knows has");
        throw declaration.unsupported(feature + " (capability " + digits + ", " + name + ")");
    }

    private static Properties names() {
        try (InputStream in = Capabilities.class.getResourceAsStream("capabilities.properties")) {
            Properties names = new Properties();
            names.load(in);
            return names;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
