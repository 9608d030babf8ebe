package rtgprof.driver;

import java.net.URL;
import org.eclipse.ui.browser.AbstractWebBrowser;
import org.eclipse.ui.browser.AbstractWorkbenchBrowserSupport;
import org.eclipse.ui.browser.IWebBrowser;

/** Notes the page that it is asked to open. */
public final class Browser extends AbstractWorkbenchBrowserSupport {
    static String opened;

    @Override
    public IWebBrowser createBrowser(int style, String id, String name, String tooltip) {
        return createBrowser(id);
    }

    @Override
    public IWebBrowser createBrowser(String id) {
        return new AbstractWebBrowser(id) {
            @Override
            public void openURL(URL page) {
                opened = page.toString();
            }
        };
    }
}
