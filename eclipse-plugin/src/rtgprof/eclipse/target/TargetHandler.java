package rtgprof.eclipse.target;

import org.eclipse.core.commands.AbstractHandler;
import org.eclipse.core.commands.ExecutionEvent;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.core.runtime.jobs.ISchedulingRule;
import org.eclipse.core.runtime.jobs.Job;
import org.eclipse.debug.core.ILaunch;
import org.eclipse.debug.ui.DebugUITools;
import org.eclipse.jface.viewers.IStructuredSelection;
import org.eclipse.ui.IWorkbenchWindow;
import org.eclipse.ui.handlers.HandlerUtil;

/** A button of the Debug view. It works on the selected launch, in a job. */
abstract class TargetHandler extends AbstractHandler {
    private final String jobName;

    TargetHandler(String jobName) {
        this.jobName = jobName;
    }

    /** Runs off the UI thread. */
    abstract void run(ILaunch launch, IWorkbenchWindow window, IProgressMonitor monitor)
            throws CoreException;

    @Override
    public final Object execute(ExecutionEvent event) {
        IWorkbenchWindow window = HandlerUtil.getActiveWorkbenchWindow(event);
        if (DebugUITools.getDebugContextForEvent(event) instanceof IStructuredSelection rows) {
            LaunchTester.liveLaunch(rows.getFirstElement()).ifPresent(launch -> {
                Job job = Job.create(jobName, monitor -> {
                    run(launch, window, monitor);
                });
                job.setRule(new OneAtATime(launch));
                job.schedule();
            });
        }
        return null;
    }

    private record OneAtATime(ILaunch launch) implements ISchedulingRule {
        @Override
        public boolean contains(ISchedulingRule rule) {
            return equals(rule);
        }

        @Override
        public boolean isConflicting(ISchedulingRule rule) {
            return equals(rule);
        }
    }
}
