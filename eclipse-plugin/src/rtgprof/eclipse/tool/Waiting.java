package rtgprof.eclipse.tool;

import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.core.runtime.OperationCanceledException;

/** Waits that the user can cancel. */
public final class Waiting {
    private static final long POLL_MILLISECONDS = 50;

    private Waiting() {
    }

    public static <T> T result(Future<T> future, IProgressMonitor monitor) throws CoreException {
        while (!monitor.isCanceled()) {
            try {
                return future.get(POLL_MILLISECONDS, TimeUnit.MILLISECONDS);
            } catch (TimeoutException notYet) {
                continue;
            } catch (InterruptedException interrupted) {
                Thread.currentThread().interrupt();
                break;
            } catch (ExecutionException failed) {
                throw failed.getCause() instanceof CoreException explained
                        ? explained : Plugin.failure(failed.getCause().toString());
            }
        }
        throw new OperationCanceledException();
    }
}
