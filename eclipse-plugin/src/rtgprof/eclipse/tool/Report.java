package rtgprof.eclipse.tool;

import com.google.gson.FieldNamingPolicy;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonParseException;
import java.nio.file.Path;
import java.util.List;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.IProgressMonitor;

/** The output of `rtgprof --json`, which docs/json.md describes. Boxed numbers may be null. */
public record Report(int formatVersion, String basis, List<Function> functions, List<Arc> arcs,
        List<ThreadTimes> threads, List<Profile> byThread, Run run, List<String> warnings) {
    private static final int FORMAT_VERSION = 1;

    public record Function(int id, String name, String file, Integer line, Double selfSeconds,
            Double totalSeconds, Long calls) {
    }

    public record Arc(Integer caller, int callee, Long calls, Double selfSeconds,
            Double childSeconds) {
    }

    public record ThreadTimes(String id, String name, Double cpuShare, Double runningSeconds,
            Long switches, List<String> wholeRun) {
        /** Whether its figures cover only the events still in the ring, and not the whole run. */
        public boolean isPartial() {
            return runningSeconds != null && !wholeRun.contains("running_seconds")
                    || switches != null && !wholeRun.contains("switches");
        }
    }

    /** One thread's functions, or, without an id, those of all. */
    public record Profile(String id, String name, String basis, List<Function> functions,
            List<Arc> arcs) {
    }

    public record Run(Double seconds, Long samples) {
    }

    /** The executable may be null, since a trace can name its own threads. */
    public static Report read(Path executable, Path file, IProgressMonitor monitor)
            throws CoreException {
        String json = Rtgprof.run(monitor, "--json", "--by-thread", executable, file);
        Report report;
        try {
            report = new GsonBuilder()
                    .setFieldNamingPolicy(FieldNamingPolicy.LOWER_CASE_WITH_UNDERSCORES).create()
                    .fromJson(json, Report.class);
        } catch (JsonParseException malformed) {
            report = null;
        }
        if (report == null || report.formatVersion != FORMAT_VERSION) {
            throw Plugin.failure(Rtgprof.program() + " did not print a report of format "
                    + FORMAT_VERSION + ". It is another program, or newer than this plug-in. "
                    + Rtgprof.WHERE_TO_SET);
        }
        return report;
    }

    public Profile whole() {
        return new Profile(null, "All threads", basis, functions, arcs);
    }
}
