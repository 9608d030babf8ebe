package org.eclipse.cdt.dsf.service;

import java.util.Objects;
import org.osgi.framework.BundleContext;

public final class DsfServicesTracker {
    private String session;

    public DsfServicesTracker(BundleContext context, String session) {
        Objects.requireNonNull(context);
        this.session = session;
    }

    public <V> V getService(Class<V> type) {
        return type.cast(DsfSession.SERVICES.get(session));
    }

    public void dispose() {
        session = null;
    }
}
