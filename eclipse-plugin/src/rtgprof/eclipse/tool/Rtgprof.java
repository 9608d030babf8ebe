package rtgprof.eclipse.tool;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.core.runtime.Platform;

/** Runs the rtgprof command, which does all of the fetching, reading and analysis. */
public final class Rtgprof {
    /** The preference that holds the command's path. Empty means a search of PATH. */
    public static final String LOCATION = "command";
    static final String WHERE_TO_SET = "Set its location in Window > Preferences > rtgprof.";

    private Rtgprof() {
    }

    /** Returns the standard output. Null arguments are left out. */
    public static String run(IProgressMonitor monitor, Object... arguments) throws CoreException {
        Process process = start(arguments);
        try {
            Future<String> output = drain(process.getInputStream());
            Future<String> complaints = drain(process.getErrorStream());
            int status = Waiting.result(process.onExit(), monitor).exitValue();
            if (status != 0) {
                String cause = Waiting.result(complaints, monitor).strip();
                throw Plugin.failure(cause.isEmpty()
                        ? program() + " ended with status " + status + " and no message." : cause);
            }
            return Waiting.result(output, monitor);
        } finally {
            process.destroy();
        }
    }

    static String program() {
        String chosen = Platform.getPreferencesService().getString(Plugin.ID, LOCATION, "", null);
        return chosen.isBlank() ? "rtgprof" : chosen.strip();
    }

    private static Process start(Object... arguments) throws CoreException {
        List<String> words = new ArrayList<>(List.of(program()));
        Stream.of(arguments).filter(Objects::nonNull).map(String::valueOf).forEach(words::add);
        try {
            return new ProcessBuilder(words).start();
        } catch (IOException missing) {
            throw Plugin.failure(missing.getMessage() + ". " + WHERE_TO_SET);
        }
    }

    private static Future<String> drain(InputStream stream) {
        FutureTask<String> text =
                new FutureTask<>(() -> new String(stream.readAllBytes(), StandardCharsets.UTF_8));
        new Thread(text, "rtgprof output").start();
        return text;
    }
}
