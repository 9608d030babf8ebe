package rtgprof.eclipse.target;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.IProgressMonitor;
import rtgprof.eclipse.tool.Plugin;

/** A target that the launch's own GDB reaches, with the commands of gdb/rtgprof.gdb. */
record GdbTarget(CdtDebugger debugger) implements Target {
    private static final String SCRIPT = "rtgprof.gdb";
    private static final String DUMP = "snapshot";
    private static final String RESET_DONE = "rtgprof: the profile is cleared";

    @Override
    public void fetch(Path snapshot, IProgressMonitor monitor) throws CoreException {
        try (Scratch scratch = new Scratch()) {
            // GDB's `dump` cannot quote a space, which the project's path may well have.
            Path dump = scratch.folder.resolve(DUMP);
            if (dump.toString().contains(" ")) {
                throw Plugin.failure("GDB cannot write to " + dump + ". Set -Djava.io.tmpdir in "
                        + "eclipse.ini to a folder without spaces.");
            }
            String said = run(scratch, "gprof_snapshot " + dump, monitor);
            if (!Files.exists(dump)) {
                throw Plugin.failure(said.isEmpty() ? "GDB did not write " + dump + "." : said);
            }
            Files.move(dump, snapshot);
        } catch (IOException failed) {
            throw Plugin.failure("Cannot save the snapshot", failed);
        }
    }

    @Override
    public void reset(IProgressMonitor monitor) throws CoreException {
        try (Scratch scratch = new Scratch()) {
            String said = run(scratch, "gprof_reset", monitor);
            if (!said.contains(RESET_DONE)) {
                throw Plugin.failure("GDB did not clear the profile. " + said);
            }
        } catch (IOException failed) {
            throw Plugin.failure("Cannot write the GDB script", failed);
        }
    }

    private String run(Scratch scratch, String command, IProgressMonitor monitor)
            throws CoreException, IOException {
        Path script = scratch.folder.resolve(SCRIPT);
        try (InputStream bundled = GdbTarget.class.getResourceAsStream("/" + SCRIPT)) {
            Files.copy(bundled, script);
        }
        try {
            // The target may have halted in code of another language.
            return debugger.runHalted(List.of("source " + script, "with language c -- " + command),
                    monitor).strip();
        } catch (CoreException failed) {
            throw failed.getMessage().contains("No symbol") ? Plugin.failure("GDB has no symbol "
                    + "`rtgprof`: the executable is stripped, or lacks the profiler.") : failed;
        }
    }

    private static final class Scratch implements AutoCloseable {
        private final Path folder;

        Scratch() throws IOException {
            folder = Files.createTempDirectory("rtgprof-");
        }

        @Override
        public void close() throws IOException {
            for (String name : List.of(SCRIPT, DUMP, "")) {
                Files.deleteIfExists(folder.resolve(name));
            }
        }
    }
}
