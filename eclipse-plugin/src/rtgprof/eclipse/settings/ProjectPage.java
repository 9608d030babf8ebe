package rtgprof.eclipse.settings;

import org.eclipse.core.resources.IProject;
import org.eclipse.core.runtime.Adapters;
import org.eclipse.jface.layout.GridDataFactory;
import org.eclipse.jface.layout.GridLayoutFactory;
import org.eclipse.swt.SWT;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Control;
import org.eclipse.swt.widgets.Group;
import org.eclipse.swt.widgets.Text;
import org.eclipse.ui.dialogs.PropertyPage;
import org.osgi.service.prefs.BackingStoreException;

/** Properties > Profiling, which serves the launch types that have no Profiling tab. */
public final class ProjectPage extends PropertyPage {
    private ProjectSettings settings;
    private ConnectionForm form;
    private Text executable;

    @Override
    protected Control createContents(Composite parent) {
        settings = new ProjectSettings(Adapters.adapt(getElement(), IProject.class));
        Composite page = new Composite(parent, SWT.NONE);
        GridLayoutFactory.fillDefaults().applyTo(page);
        form = new ConnectionForm(page, this::check);
        form.show(settings.connection());

        Group group = new Group(page, SWT.NONE);
        group.setText("For a launch or profile that names no executable");
        GridLayoutFactory.swtDefaults().numColumns(2).applyTo(group);
        GridDataFactory.fillDefaults().grab(true, false).applyTo(group);
        executable = ConnectionForm.field(group, "&Executable:", this::check);
        executable.setMessage("Debug/firmware.elf");
        executable.setText(settings.executableAsTyped());
        return page;
    }

    @Override
    protected void performDefaults() {
        form.show(Connection.DEFAULT);
        executable.setText("");
        check();
    }

    @Override
    public boolean performOk() {
        try {
            settings.save(form.connection(), executable.getText().strip());
            return true;
        } catch (BackingStoreException unwritable) {
            setErrorMessage(unwritable.getMessage());
            return false;
        }
    }

    private void check() {
        setErrorMessage(form.connection().problem().orElse(null));
        setValid(getErrorMessage() == null);
    }
}
