package rtgprof.eclipse.editor;

import java.nio.file.Path;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.ui.IEditorInput;
import org.eclipse.ui.IEditorSite;
import org.eclipse.ui.IURIEditorInput;
import org.eclipse.ui.IWorkbenchWindow;
import org.eclipse.ui.PartInitException;
import org.eclipse.ui.ide.ResourceUtil;
import org.eclipse.ui.part.EditorPart;
import rtgprof.eclipse.tool.Plugin;

/** Shows a gmon file, a snapshot or any other trace that rtgprof reads. It changes none. */
public final class ProfileEditor extends EditorPart {
    private static final String ID = Plugin.ID + ".editor";

    private ProfileFile file;
    private ProfilePage page;

    /** Leaves the focus in the Debug view, ready for the next snapshot. */
    public static void open(IWorkbenchWindow window, Path profile) {
        try {
            if (window.getActivePage() != null) {
                window.getActivePage().openEditor(Editors.input(profile), ID, false);
            }
        } catch (PartInitException failed) {
            Plugin.show(failed);
        }
    }

    @Override
    public void init(IEditorSite site, IEditorInput input) throws PartInitException {
        if (!(input instanceof IURIEditorInput located) || located.getURI() == null
                || !"file".equals(located.getURI().getScheme())) {
            throw new PartInitException(input.getName() + " is not a file on this machine.");
        }
        file = new ProfileFile(Path.of(located.getURI()), ResourceUtil.getFile(input));
        setSite(site);
        setInput(input);
        setPartName(input.getName());
    }

    @Override
    public void createPartControl(Composite parent) {
        page = new ProfilePage(parent, file, getSite().getPage());
    }

    @Override
    public void setFocus() {
        page.setFocus();
    }

    @Override
    public boolean isDirty() {
        return false;
    }

    @Override
    public boolean isSaveAsAllowed() {
        return false;
    }

    @Override
    public void doSave(IProgressMonitor monitor) {
        // Never dirty.
    }

    @Override
    public void doSaveAs() {
        // Not allowed.
    }
}
