package dev.merapi.cli;

import java.nio.file.Files;
import java.nio.file.Path;

/** Something that the user got wrong, which one line explains. */
final class Mistake extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Mistake(String message) {
        super(message);
    }

    static void unlessFile(Path path) {
        if (!Files.isRegularFile(path))
            throw new Mistake(path + (Files.exists(path) ? " is not a file" : " does not exist"));
    }
}
