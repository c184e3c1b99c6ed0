"""Lets a cron job run on the clock of another time zone than this profile's.

Hermes has one zone per profile. The job is scheduled for every time of day that it can fall on,
and this script wakes the agent only when the schedule below has come due.
"""

import json
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from croniter import croniter

SCHEDULE = "@SCHEDULE@"
ZONE = "@ZONE@"
LATEST_FIRST_RUN = timedelta(minutes=50)


def is_due(now: datetime, last_run: Path) -> bool:
    # By the wall clock alone: given a zone, croniter is an hour off in the week after a clock change.
    wall_clock = now.replace(tzinfo=None) + timedelta(seconds=1)
    due = croniter(SCHEDULE, wall_clock).get_prev(datetime).replace(tzinfo=now.tzinfo).timestamp()
    handled = float(last_run.read_text()) if last_run.exists() else (now - LATEST_FIRST_RUN).timestamp()
    last_run.write_text(str(max(due, handled)))
    return due > handled


if __name__ == "__main__":
    print(json.dumps({"wakeAgent": is_due(datetime.now(ZoneInfo(ZONE)), Path(__file__).with_suffix(".last"))}))
