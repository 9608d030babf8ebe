package rtgprof.eclipse.target;

import java.nio.file.Files;
import java.nio.file.Path;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.debug.core.ILaunch;
import org.eclipse.ui.IWorkbenchWindow;
import rtgprof.eclipse.editor.ProfileEditor;
import rtgprof.eclipse.settings.LaunchSettings;
import rtgprof.eclipse.tool.Plugin;
import rtgprof.eclipse.tool.Rtgprof;
import rtgprof.eclipse.tool.SnapshotFiles;

/** Take Profile Snapshot. */
public final class SnapshotHandler extends TargetHandler {
    public SnapshotHandler() {
        super("Take Profile Snapshot");
    }

    @Override
    void run(ILaunch launch, IWorkbenchWindow window, IProgressMonitor monitor)
            throws CoreException {
        Path executable = new LaunchSettings(launch.getLaunchConfiguration()).executable();
        SnapshotFiles files = SnapshotFiles.beside(executable);
        Target.of(launch).fetch(files.snapshot(), monitor);
        try {
            Rtgprof.run(monitor, "export", "--format", "gmon", executable, files.snapshot(), "-o",
                    files.gmon());
        } catch (CoreException failed) {
            throw Plugin.failure(failed.getMessage() + "\n\nThere is no .gmon, but the snapshot is "
                    + "saved as " + files.snapshot() + ".");
        } finally {
            Plugin.refresh(executable.getParent(), () -> {
                if (Files.exists(files.gmon())) {
                    ProfileEditor.open(window, files.gmon());
                }
            });
        }
    }
}
