package dev.merapi.internal.cache;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HexFormat;
import java.util.concurrent.ThreadLocalRandom;

/** A folder that only this user can write. The cache holds code that will run, so nobody else may put any there. */
final class PrivateFolder {
    private PrivateFolder() {}

    /** Creates the folder if it is missing, and throws if another user than this one or root could write to it. */
    static void ensure(Path folder) throws IOException {
        if (!isPosix(folder)) {
            // On Windows a folder inherits the access list of the user's profile.
            Files.createDirectories(folder);
            return;
        }
        if (!Files.isDirectory(folder)) Files.createDirectories(folder, permissions("rwx------"));
        PosixFileAttributes attributes = Files.readAttributes(folder, PosixFileAttributes.class);
        if (attributes.permissions().contains(PosixFilePermission.GROUP_WRITE)
                || attributes.permissions().contains(PosixFilePermission.OTHERS_WRITE)) {
            throw new IOException("other users can write to " + folder + "; run chmod go-w on it");
        }
        String owner = attributes.owner().getName();
        if (owner.equals("root") || owner.equals(System.getProperty("user.name"))) return;
        // The owner of a new file is this user, also where the user has no name, as in many containers.
        Path probe = newFile(folder, 0);
        try {
            if (!Files.getOwner(probe).equals(attributes.owner()))
                throw new IOException(folder + " belongs to another user");
        } finally {
            Files.deleteIfExists(probe);
        }
    }

    private static boolean isPosix(Path folder) {
        return folder.getFileSystem().supportedFileAttributeViews().contains("posix");
    }

    private static FileAttribute<?> permissions(String text) {
        return PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(text));
    }

    /** An empty file that nobody else has. The JDK's temporary files would start its security providers. */
    static Path newFile(Path folder, long name) throws IOException {
        HexFormat hex = HexFormat.of();
        while (true) {
            String unique = hex.toHexDigits(name)
                    + hex.toHexDigits(ThreadLocalRandom.current().nextLong());
            try {
                Path file = folder.resolve(unique + ".part");
                return isPosix(folder) ? Files.createFile(file, permissions("rw-------")) : Files.createFile(file);
            } catch (FileAlreadyExistsException taken) {
                // Another number will do.
            }
        }
    }
}
