package rtgprof.eclipse.tool;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import org.eclipse.core.resources.IResource;
import org.eclipse.core.resources.ResourcesPlugin;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.Status;
import org.eclipse.core.runtime.jobs.Job;
import org.eclipse.ui.PlatformUI;
import org.eclipse.ui.statushandlers.StatusManager;

/** What every part of the plug-in shares. */
public final class Plugin {
    public static final String ID = "rtgprof.eclipse";

    private Plugin() {
    }

    public static CoreException failure(String message) {
        return new CoreException(Status.error(message));
    }

    public static CoreException failure(String action, IOException cause) {
        // Without a reason, the message is a bare file name and only the class says what happened.
        boolean bare = cause instanceof FileSystemException file && file.getReason() == null;
        return failure(action + ": " + (bare ? cause : cause.getMessage()));
    }

    /** Runs `work` on the UI thread, unless the workbench closes first. */
    public static void onUiThread(Runnable work) {
        if (PlatformUI.isWorkbenchRunning()) {
            PlatformUI.getWorkbench().getDisplay().asyncExec(work);
        }
    }

    public static void show(CoreException failure) {
        StatusManager.getManager().handle(failure.getStatus(), StatusManager.SHOW);
    }

    /** Shows new files in every project that holds the folder, once no build is in the way. */
    public static void refresh(Path folder, Runnable afterwards) {
        Job.create("Refresh " + folder, monitor -> {
            for (IResource container : ResourcesPlugin.getWorkspace().getRoot()
                    .findContainersForLocationURI(folder.toUri())) {
                container.refreshLocal(IResource.DEPTH_ONE, monitor);
            }
            onUiThread(afterwards);
        }).schedule();
    }
}
