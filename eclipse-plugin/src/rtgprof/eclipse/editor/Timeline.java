package rtgprof.eclipse.editor;

import java.net.MalformedURLException;
import java.nio.file.Path;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.jobs.Job;
import org.eclipse.ui.PlatformUI;
import rtgprof.eclipse.tool.Plugin;
import rtgprof.eclipse.tool.Rtgprof;

/** The page of `rtgprof html`. */
final class Timeline {
    private Timeline() {
    }

    static void open(ProfileFile file) {
        Job.create("Open Timeline", monitor -> {
            // Beside the profile, since sandboxed browsers read neither /tmp nor hidden folders.
            Path page = Path.of(file.data() + ".html");
            Rtgprof.run(monitor, "html", file.executable().orElse(null), file.data(), "-o", page);
            Plugin.refresh(page.getParent(), () -> browse(page));
        }).schedule();
    }

    private static void browse(Path page) {
        try {
            PlatformUI.getWorkbench().getBrowserSupport().getExternalBrowser()
                    .openURL(page.toUri().toURL());
        } catch (CoreException | MalformedURLException failed) {
            Plugin.show(Plugin.failure("Cannot open " + page + ": " + failed.getMessage()));
        }
    }
}
