package rtgprof.eclipse.target;

import java.util.Optional;
import java.util.stream.Stream;
import org.eclipse.core.expressions.PropertyTester;
import org.eclipse.core.runtime.Adapters;
import org.eclipse.debug.core.DebugEvent;
import org.eclipse.debug.core.DebugPlugin;
import org.eclipse.debug.core.ILaunch;
import org.eclipse.debug.core.model.IDebugElement;
import org.eclipse.debug.core.model.IProcess;
import org.eclipse.ui.PlatformUI;
import org.eclipse.ui.services.IEvaluationService;
import rtgprof.eclipse.tool.Plugin;

/** Tells plugin.xml whether a row of the Debug view belongs to a launch that is still running. */
public final class LaunchTester extends PropertyTester {
    // The selection stays as it is when a launch ends, so nothing else would ask again.
    static {
        DebugPlugin.getDefault().addDebugEventListener(events -> {
            if (Stream.of(events).anyMatch(event -> event.getKind() == DebugEvent.TERMINATE)) {
                Plugin.onUiThread(() -> PlatformUI.getWorkbench()
                        .getService(IEvaluationService.class)
                        .requestEvaluation(Plugin.ID + ".inLiveLaunch"));
            }
        });
    }

    @Override
    public boolean test(Object row, String property, Object[] arguments, Object expected) {
        return liveLaunch(row).isPresent();
    }

    static Optional<ILaunch> liveLaunch(Object row) {
        return Optional.ofNullable(launchOf(row))
                .filter(launch -> !launch.isTerminated())
                .filter(launch -> launch.getLaunchConfiguration() != null);
    }

    private static ILaunch launchOf(Object row) {
        if (row instanceof IProcess process) {
            return process.getLaunch();
        }
        if (row instanceof IDebugElement element) {
            return element.getLaunch();
        }
        // CDT's processes, threads and frames are neither.
        return Adapters.adapt(row, ILaunch.class);
    }
}
