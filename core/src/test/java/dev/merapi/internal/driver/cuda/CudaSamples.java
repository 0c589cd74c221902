package dev.merapi.internal.driver.cuda;

import dev.merapi.internal.driver.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** One small program in each of NVIDIA's formats. */
public final class CudaSamples {
    /** {@code fill(int* out, int value)} adds the variable {@code bias}; {@code exact()} needs blocks of 64. */
    public static final String PTX = """
            /* A comment may come first. */
            .version 7.0
            .target sm_70
            .address_size 64
            .visible .global .align 4 .u32 bias = 100;
            .visible .global .align 4 .b8 unset[1000000];
            .visible .entry fill(.param .u64 out, .param .u32 value) {
                .reg .b32 %r<3>;
                .reg .b64 %d<2>;
                ld.param.u64 %d0, [out];
                ld.param.u32 %r0, [value];
                ld.global.u32 %r2, [bias];
                add.u32 %r0, %r0, %r2;
                mov.u32 %r1, %tid.x;
                mad.wide.u32 %d1, %r1, 4, %d0;
                st.global.u32 [%d1], %r0;
                ret;
            }
            .visible .entry exact() .reqntid 64 {
                ret;
            }
            """;

    private CudaSamples() {}

    public static byte[] cubin(Path folder, int sm, String... options) throws IOException {
        Path cubin = folder.resolve("sample.cubin");
        Tools.run(Stream.concat(
                        Stream.of(
                                "ptxas",
                                "-arch=sm_" + sm,
                                Files.writeString(folder.resolve("sample.ptx"), PTX),
                                "-o",
                                cubin),
                        Stream.of(options))
                .toArray());
        return Files.readAllBytes(cubin);
    }

    /** With a cubin and the PTX. */
    public static byte[] fatbin(Path folder, int sm, boolean compressed) throws IOException {
        cubin(folder, sm);
        Path fatbin = folder.resolve("sample.fatbin");
        Tools.run(
                "fatbinary",
                "--create=" + fatbin,
                "-64",
                compressed ? "--compress-all" : "--compress=false",
                "--image3=kind=elf,sm=" + sm + ",file=" + folder.resolve("sample.cubin"),
                "--image3=kind=ptx,sm=75,file=" + folder.resolve("sample.ptx"));
        return Files.readAllBytes(fatbin);
    }
}
