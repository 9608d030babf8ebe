#ifndef LOG_LINES_H
#define LOG_LINES_H

#ifdef __cplusplus
extern "C" {
#endif

void log_lines(void);

#ifdef __cplusplus
}
#endif

#endif
