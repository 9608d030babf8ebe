"""Each rule of scripts/check-layers can fail."""
import pytest

from product import ROOT, run

TREE = {
    "gmon/format.h": "",
    "target/core/state.h": '#include "../../gmon/format.h"\nint x = rtgprof.run;',
    "target/os/posix/port.h": '#include "../../core/state.h"\n/* rtgprof.run */ f("rtgprof.pc");',
    "target/os/threadx/port.h": "",
    "tftpd/server.h": "",
    "host/model/capture.h": "",
    "host/read/load.h": '#include "model/capture.h"',
    "host/analyse/late/job.h": '#include "analyse/schedule/walk.h"',
    "host/analyse/late/late.h": '#include "analyse/late/job.h"',
    "host/analyse/schedule/walk.h": '#include "model/capture.h"',
}

FAULTS = [
    ("gmon/crc.c", '#include "../target/core/state.h"', "gmon must not include"),
    ("target/core/ring.c", '#include "../os/posix/port.h"', "target/core must not include"),
    ("target/core/ring.c", '#include "../../tftpd/server.h"', "target/core must not include"),
    ("target/os/posix/a.c", '#include "../threadx/port.h"', "target/os/posix must not include"),
    ("tftpd/files.c", "#include <model/capture.h>", "tftpd must not include"),
    ("host/model/a.c", '#include "read/load.h"', "host/model must not include"),
    ("host/analyse/a.c", '#include "../read/load.h"', "host/analyse must not include"),
    ("host/read/a.c", '#include "analyse/late/job.h"', "host/read must not include"),
    ("host/report/a.c", '#include "gmon/format.h"', "host/report must not include"),
    ("host/extras/a.c", "", "is in no layer"),
    ("target/os/posix/a.c", "int x = rtgprof.run.state;", "names the core's rtgprof.run"),
    ("tftpd/files.c", "f(rtgprof_live.clearing);", "names the core's rtgprof_live.clearing"),
    ("host/analyse/schedule/a.c", '#include "analyse/late/job.h"', "a cycle of folders"),
    ("host/analyse/late/job.c", '#include "analyse/late/late.h"', "a cycle of files"),
    ("host/analyse/late/job_more.c", '#include "analyse/late/late.h"', "a cycle of files"),
]


def check(folder, files, status):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return run(ROOT / "scripts" / "check-layers", folder, status=status).stderr


def test_a_tree_that_keeps_the_rules_passes(tmp_path):
    assert check(tmp_path, TREE, 0) == ""


@pytest.mark.parametrize("name, text, complaint", FAULTS)
def test_a_broken_rule_is_named(tmp_path, name, text, complaint):
    assert complaint in check(tmp_path, TREE | {name: text}, 1)
