package mqplane;

import org.springframework.beans.InvalidPropertyException;
import org.springframework.beans.PropertyAccessException;
import org.springframework.beans.PropertyBatchUpdateException;

/** One line about an error: its root, and the setting to blame, without Spring's many wrappers. */
final class Causes {
    private static final int DEEPEST = 40;

    static String explain(Throwable error) {
        String setting = "";
        for (int depth = 0; depth < DEEPEST; depth++) {
            if (error instanceof PropertyBatchUpdateException batch) {
                error = batch.getPropertyAccessExceptions()[0];
            }
            if (error instanceof InvalidPropertyException unknown) {
                return unknown.getBeanClass().getSimpleName() + " has no setting "
                    + unknown.getPropertyName();
            }
            if (error instanceof PropertyAccessException bad && bad.getPropertyName() != null) {
                setting = "the value of " + bad.getPropertyName() + " is not valid: ";
            }
            if (error.getCause() == null) {
                break;
            }
            error = error.getCause();
        }
        String kind = error.getClass().getSimpleName();
        String root = error.getMessage() == null ? kind : error.getMessage() + " (" + kind + ")";
        return (setting + root).replaceAll("\\s+", " ");
    }
}
