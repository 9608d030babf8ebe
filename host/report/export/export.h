/* Other tools' formats. docs/exports.md says what each holds. */
#ifndef HOST_REPORT_EXPORT_EXPORT_H
#define HOST_REPORT_EXPORT_EXPORT_H

#include <stdio.h>

#include "analyse/selection.h"

struct export_request {
    FILE *out;
    const struct capture *capture;
    struct selection selection;
    bool by_thread;
};

/* Each fails, having written nothing, if the capture has nothing that the format can hold. */
bool export_chrome(const struct export_request *request, GError **error);
bool export_folded(const struct export_request *request, GError **error);
bool export_pprof(const struct export_request *request, GError **error);
bool export_callgrind(const struct export_request *request, GError **error);
bool export_csv(const struct export_request *request, GError **error);

#endif
