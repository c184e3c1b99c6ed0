"""Prints when a gated job would wake its agent in 2027: firings.py EXPRESSION PROFILE_ZONE GATE_SCRIPT"""

import runpy
import sys
import tempfile
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from croniter import croniter_range

expression, zone, script = sys.argv[1:]
gate = runpy.run_path(script)
start = datetime(2027, 1, 1, tzinfo=ZoneInfo(zone))
with tempfile.TemporaryDirectory() as folder:
    for tick in croniter_range(start, start + timedelta(days=365), expression):
        now = (tick + timedelta(seconds=20)).astimezone(ZoneInfo(gate["ZONE"]))
        if gate["is_due"](now, Path(folder, "last")):
            print(now.strftime("%a %H:%M"))
