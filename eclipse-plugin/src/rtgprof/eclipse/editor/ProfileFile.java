package rtgprof.eclipse.editor;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.eclipse.core.resources.IFile;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.QualifiedName;
import rtgprof.eclipse.settings.ProjectSettings;
import rtgprof.eclipse.tool.Plugin;
import rtgprof.eclipse.tool.SnapshotFiles;

/** An opened profile, and the executable that belongs to it. */
final class ProfileFile {
    private static final QualifiedName CHOSEN = new QualifiedName(Plugin.ID, "executable");
    private static final byte[] ELF_MAGIC = {0x7f, 'E', 'L', 'F'};

    private final Path path;
    private final IFile resource;
    private volatile String chosen;

    /** `resource` is null for a file outside the workspace. */
    ProfileFile(Path path, IFile resource) {
        this.path = path;
        this.resource = resource;
    }

    Path data() {
        return SnapshotFiles.fullest(path);
    }

    ProjectSettings project() {
        return new ProjectSettings(resource == null ? null : resource.getProject());
    }

    void choose(String executable) throws CoreException {
        chosen = executable;
        if (inWorkspace()) {
            resource.setPersistentProperty(CHOSEN, executable);
        }
    }

    Optional<Path> executable() throws CoreException {
        String choice = inWorkspace() ? resource.getPersistentProperty(CHOSEN) : chosen;
        Optional<Path> named = Optional.ofNullable(choice).map(Path::of)
                .or(() -> SnapshotFiles.executableOf(path));
        return named.isPresent() ? named : project().executable().or(this::onlyExecutableBeside);
    }

    private boolean inWorkspace() {
        return resource != null && resource.exists();
    }

    private Optional<Path> onlyExecutableBeside() {
        File[] beside = path.getParent().toFile().listFiles(File::isFile);
        List<Path> found = Stream.ofNullable(beside).flatMap(Stream::of)
                .filter(file -> !file.getName().matches(".*\\.(o|obj|so[.\\d]*)"))
                .map(File::toPath).filter(ProfileFile::isElf).limit(2).toList();
        return found.size() == 1 ? Optional.of(found.get(0)) : Optional.empty();
    }

    private static boolean isElf(Path file) {
        try (InputStream start = Files.newInputStream(file)) {
            return Arrays.equals(start.readNBytes(ELF_MAGIC.length), ELF_MAGIC);
        } catch (IOException unreadable) {
            return false;
        }
    }
}
