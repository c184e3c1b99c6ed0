"""Prints, as JSON, what Hermes's own code makes of the profile in HERMES_HOME. The arguments are words to search for."""

import json
import os
import sys

from hermes_cli.env_loader import load_hermes_dotenv

load_hermes_dotenv()

from cron.jobs import compute_next_run, list_jobs
from cron.scheduler import _resolve_delivery_targets
from gateway.config import load_gateway_config
from gateway.session import SessionSource, SessionStore
from hermes_cli.config import check_config_version, load_config
from hermes_cli.runtime_provider import resolve_runtime_provider
from tools.memory_tool import MemoryStore
from tools.session_search_tool import session_search

gateway = load_gateway_config()
store = SessionStore(gateway.sessions_dir, gateway)
chats = {}
for platform, settings in gateway.platforms.items():
    if settings.enabled and settings.home_channel:
        chat = settings.home_channel.chat_id
        session = store.get_or_create_session(SessionSource(platform=platform, chat_id=chat, user_id=chat))
        chats[platform.value] = [[turn["role"], turn["content"]] for turn in store.load_transcript(session.session_id)]

memory = MemoryStore()
memory.load_from_disk()
runtime = resolve_runtime_provider()
print(json.dumps({
    "cwd": load_config()["terminal"]["cwd"],
    "versions": check_config_version(),
    "runtime": {key: runtime.get(key) for key in ("provider", "base_url", "api_key")},
    "chats": chats,
    "memory": memory.memory_entries + memory.user_entries,
    "drift": [memory._detect_external_drift(target) for target in ("memory", "user")],
    "found": {word: [hit["snippet"] for hit in json.loads(session_search(query=word))["results"]] for word in sys.argv[1:]},
    "jobs": {
        job["name"]: {"ours": job["next_run_at"], "theirs": compute_next_run(job["schedule"]), "to": _resolve_delivery_targets(job)}
        for job in list_jobs()
    },
    "odd": os.environ.get("ODD_VALUE"),
}))
