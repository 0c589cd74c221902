package dev.merapi.internal.artifact;

/** What an emitter writes. */
public enum Language {
    PTX("ptx"),
    HIP("hip"),
    OPENCL("cl"),
    JVM("class");

    private final String extension;

    Language(String extension) {
        this.extension = extension;
    }

    /** That of its files. */
    public String extension() {
        return extension;
    }
}
