package rtgprof.eclipse.tool;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The two files of one snapshot: EXECUTABLE-DATE-TIME.snapshot and .gmon. */
public record SnapshotFiles(Path snapshot, Path gmon) {
    private static final DateTimeFormatter STAMP = DateTimeFormatter.ofPattern("yyyyMMdd-HHmmss");
    private static final Pattern NAME =
            Pattern.compile("((.+)-\\d{8}-\\d{6}(?:-\\d+)?)\\.(?:gmon|snapshot)");

    /** Names that are not in use. */
    public static SnapshotFiles beside(Path executable) {
        String stem = executable + "-" + STAMP.format(LocalDateTime.now());
        SnapshotFiles files = named(stem);
        for (int copy = 2; Files.exists(files.snapshot) || Files.exists(files.gmon); copy++) {
            files = named(stem + "-" + copy);
        }
        return files;
    }

    /** The snapshot that a .gmon was made from, which adds threads and losses; else the file. */
    public static Path fullest(Path file) {
        return sibling(file, "$1.snapshot").orElse(file);
    }

    public static Optional<Path> executableOf(Path file) {
        return sibling(file, "$2");
    }

    private static SnapshotFiles named(String stem) {
        return new SnapshotFiles(Path.of(stem + ".snapshot"), Path.of(stem + ".gmon"));
    }

    private static Optional<Path> sibling(Path file, String replacement) {
        return Optional.of(NAME.matcher(file.getFileName().toString())).filter(Matcher::matches)
                .map(name -> file.resolveSibling(name.replaceFirst(replacement)))
                .filter(Files::isRegularFile);
    }
}
