package rtgprof.eclipse.target;

import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.debug.core.ILaunch;
import org.eclipse.debug.ui.IDebugUIConstants;
import org.eclipse.ui.IViewPart;
import org.eclipse.ui.IWorkbenchPage;
import org.eclipse.ui.IWorkbenchWindow;
import rtgprof.eclipse.tool.Plugin;

/** Reset Profile Data. */
public final class ResetHandler extends TargetHandler {
    public ResetHandler() {
        super("Reset Profile Data");
    }

    @Override
    void run(ILaunch launch, IWorkbenchWindow window, IProgressMonitor monitor)
            throws CoreException {
        Target.of(launch).reset(monitor);
        String message = "Cleared the profile of " + launch.getLaunchConfiguration().getName();
        Plugin.onUiThread(() -> {
            IWorkbenchPage page = window.getActivePage();
            IViewPart view = page == null ? null : page.findView(IDebugUIConstants.ID_DEBUG_VIEW);
            if (view != null) {
                view.getViewSite().getActionBars().getStatusLineManager().setMessage(message);
            }
        });
    }
}
