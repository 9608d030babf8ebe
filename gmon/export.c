#include "export.h"

#include "../target/core/control.h"

RTGPROF_SHARED bool still_valid(const struct rtgprof_export *file)
{
    return RTGPROF_LOAD(rtgprof.run.state) != RTGPROF_OFF &&
           !RTGPROF_LOAD(rtgprof.run.reset_requested) &&
           file->clearing == RTGPROF_LOAD(rtgprof_live.clearing);
}

RTGPROF_UNPROFILED bool rtgprof_export_open(struct rtgprof_export *file,
                                            enum rtgprof_content content, uint32_t first_sequence)
{
    __builtin_memset(file, 0, offsetof(struct rtgprof_export, piece));
    file->content = (uint8_t)content;
    file->snapshot.first_sequence = first_sequence;
    rtgprof_control_enter();
    file->clearing = RTGPROF_LOAD(rtgprof_live.clearing) & -RTGPROF_CLEARING_STEP;
    file->open = still_valid(file);
    if (file->open) {
        rtgprof_flush();
        rtgprof_add(&rtgprof_live.exports, 1);
        rtgprof_update_run();
    }
    rtgprof_control_leave();
    return file->open;
}

RTGPROF_UNPROFILED int rtgprof_export_read(struct rtgprof_export *file, void *buffer, int size)
{
    int written = 0;
    for (; written < size; written++) {
        if (file->piece_sent == file->piece_size) {
            file->piece_sent = 0;
            file->piece_size = file->content == RTGPROF_CONTENT_GMON ? rtgprof_gmon_piece(file)
                                                                     : rtgprof_snapshot_piece(file);
            if (file->piece_size == 0)
                break;
        }
        ((uint8_t *)buffer)[written] = file->piece[file->piece_sent++];
    }
    return still_valid(file) ? written : -1;
}

RTGPROF_UNPROFILED void rtgprof_export_close(struct rtgprof_export *file)
{
    if (file->open)
        rtgprof_add(&rtgprof_live.exports, UINT32_MAX);
    file->open = false;
}
