/* What only gmon files hold: dense histograms and basic-block counts. */
#ifndef HOST_MODEL_GMON_DATA_H
#define HOST_MODEL_GMON_DATA_H

struct gmon_data;

void gmon_data_free(struct gmon_data *data) __attribute__((weak));

#endif
