package dev.merapi.internal.driver.cuda;

import dev.merapi.internal.driver.cudalike.Elf;
import dev.merapi.internal.driver.cudalike.Image;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;

/** Tells PTX, cubins and fatbins apart by content, and checks that the driver will read nothing past their end. */
final class CudaBinary {
    private static final int EM_CUDA = 190;
    private static final String FATBIN_MAGIC = "\120\355\125\272";
    private static final int FATBIN_HEADER_BYTES = 16;
    private static final int MIN_ENTRY_HEADER_BYTES = 48;

    private CudaBinary() {}

    /** The bytes to give to the driver. Throws INVALID_BINARY. */
    static byte[] checked(byte[] binary) {
        Image image = Image.of(binary);
        if (Elf.isElf(image)) checkCubin(image);
        else if (image.startsWith(FATBIN_MAGIC)) checkFatbin(image);
        else return ptx(binary, image);
        return binary;
    }

    private static void checkCubin(Image image) {
        int machine = new Elf(image).machine();
        if (machine != EM_CUDA)
            throw Image.invalid("the binary is an ELF file for machine " + machine + ", and not a cubin");
    }

    /** A header with its own size and the content's; then entries, each with a header that has the same two. */
    private static void checkFatbin(Image image) {
        long headerBytes = image.number(6, 2);
        Image entries = image.part(headerBytes, image.number(8, 8), "the fatbin's content");
        if (headerBytes < FATBIN_HEADER_BYTES || entries.size() == 0)
            throw Image.invalid("the fatbin is damaged or empty");
        long at = 0;
        while (at < entries.size()) {
            Image header = entries.part(at, entries.number(at + 4, 4), "a fatbin entry's header");
            if (header.size() < MIN_ENTRY_HEADER_BYTES)
                throw Image.invalid("the fatbin is damaged: an entry's header is too short");
            Image content = entries.part(at + header.size(), header.number(8, 8), "a fatbin entry");
            long compressedBytes = header.number(16, 4);
            content.part(0, compressedBytes, "a compressed fatbin entry");
            if (compressedBytes == 0 && Elf.isElf(content)) checkCubin(content);
            at += (long) header.size() + content.size();
        }
    }

    /** The driver takes only ASCII, also in comments, and no byte-order mark. */
    private static byte[] ptx(byte[] binary, Image image) {
        Charset charset = image.startsWith("\377\376") || image.startsWith("\376\377")
                ? StandardCharsets.UTF_16
                : StandardCharsets.UTF_8;
        String text = new String(binary, charset).replace("\uFEFF", "").replace("\r\n", "\n");
        int end = text.length();
        while (end > 0 && text.charAt(end - 1) == 0) end--;
        text = text.substring(0, end);
        if (!text.startsWith(".version", firstToken(text))) {
            throw Image.invalid(
                    "the program is neither SPIR-V, a cubin, a fatbin, nor PTX, which begins with .version");
        }
        if (text.indexOf('\0') >= 0)
            throw Image.invalid("the PTX holds a zero byte at character " + text.indexOf('\0'));
        return text.getBytes(StandardCharsets.US_ASCII);
    }

    private static int firstToken(String text) {
        int at = 0;
        while (at < text.length()) {
            if (Character.isWhitespace(text.charAt(at))) {
                at++;
                continue;
            }
            String close = text.startsWith("//", at) ? "\n" : text.startsWith("/*", at) ? "*/" : "";
            int end = close.isEmpty() ? -1 : text.indexOf(close, at + 2);
            if (end < 0) break;
            at = end + close.length();
        }
        return at;
    }
}
