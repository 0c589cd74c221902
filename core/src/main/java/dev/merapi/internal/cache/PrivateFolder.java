package dev.merapi.internal.cache;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;

/** A folder that only this user can write. The cache holds code that will run, so nobody else may put any there. */
final class PrivateFolder {
    private PrivateFolder() {}

    /** Creates the folder if it is missing, and throws if another user could write to it. */
    static void ensure(Path folder) throws IOException {
        if (!folder.getFileSystem().supportedFileAttributeViews().contains("posix")) {
            // On Windows a folder inherits the access list of the user's profile.
            Files.createDirectories(folder);
            return;
        }
        Files.createDirectories(
                folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        PosixFileAttributes attributes = Files.readAttributes(folder, PosixFileAttributes.class);
        if (attributes.permissions().contains(PosixFilePermission.GROUP_WRITE)
                || attributes.permissions().contains(PosixFilePermission.OTHERS_WRITE)) {
            throw new IOException("other users can write to " + folder + "; run chmod go-w on it");
        }
        // The owner of a new file is this user, also where the user has no name, as in many containers.
        Path probe = Files.createTempFile(folder, "owner", null);
        try {
            if (!Files.getOwner(probe).equals(attributes.owner()))
                throw new IOException(folder + " belongs to another user");
        } finally {
            Files.deleteIfExists(probe);
        }
    }
}
