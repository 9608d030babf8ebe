/* What the target could not keep, in words. */
#ifndef HOST_REPORT_LOSSES_H
#define HOST_REPORT_LOSSES_H

#include "model/capture.h"

/* "3 calls not counted, 1 event dropped or overwritten", or NULL for none. Release with g_free().
 */
char *losses_describe(const struct losses *lost);

/* For an output that has no other place to say it. */
void losses_doubt(const struct capture *capture, GPtrArray *doubts);

#endif
