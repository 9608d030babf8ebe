package rtgprof.eclipse.settings;

import org.eclipse.core.runtime.CoreException;
import org.eclipse.debug.core.ILaunchConfiguration;
import org.eclipse.debug.core.ILaunchConfigurationWorkingCopy;
import org.eclipse.debug.ui.AbstractLaunchConfigurationTab;
import org.eclipse.jface.layout.GridLayoutFactory;
import org.eclipse.jface.resource.JFaceResources;
import org.eclipse.jface.resource.LocalResourceManager;
import org.eclipse.jface.resource.ResourceLocator;
import org.eclipse.swt.SWT;
import org.eclipse.swt.graphics.Image;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Label;
import rtgprof.eclipse.tool.Plugin;

/** The Profiling tab of a launch configuration. */
public final class ProfilingTab extends AbstractLaunchConfigurationTab {
    private ConnectionForm form;
    private Image icon;
    private boolean edited;

    @Override
    public String getName() {
        return "Profiling";
    }

    @Override
    public Image getImage() {
        return icon;
    }

    @Override
    public void createControl(Composite parent) {
        Composite page = new Composite(parent, SWT.NONE);
        GridLayoutFactory.swtDefaults().applyTo(page);
        form = new ConnectionForm(page, () -> {
            edited = true;
            updateLaunchConfigurationDialog();
        });
        new Label(page, SWT.NONE).setText(
                "Until you change them here, these follow the project's Properties > Profiling.");
        icon = ResourceLocator.imageDescriptorFromBundle(Plugin.ID, "icons/profile.png")
                .map(new LocalResourceManager(JFaceResources.getResources(), page)::createImage)
                .orElse(null);
        setControl(page);
    }

    @Override
    public void setDefaults(ILaunchConfigurationWorkingCopy configuration) {
        // A new launch has no settings of its own, and so follows its project.
    }

    @Override
    public void initializeFrom(ILaunchConfiguration configuration) {
        edited = false;
        try {
            form.show(new LaunchSettings(configuration).connection());
        } catch (CoreException unreadable) {
            setErrorMessage(unreadable.getMessage());
        }
    }

    @Override
    public void performApply(ILaunchConfigurationWorkingCopy configuration) {
        if (edited) {
            LaunchSettings.save(form.connection(), configuration);
        }
    }

    @Override
    public boolean canSave() {
        return !edited || form.connection().problem().isEmpty();
    }

    @Override
    public boolean isValid(ILaunchConfiguration configuration) {
        try {
            setErrorMessage(new LaunchSettings(configuration).connection().problem().orElse(null));
        } catch (CoreException unreadable) {
            setErrorMessage(unreadable.getMessage());
        }
        return getErrorMessage() == null;
    }
}
