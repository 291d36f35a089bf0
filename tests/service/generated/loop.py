"""Run by test_generated_clients.py beside a client that openapi-python-client has made."""

import os
import sys
from pathlib import Path

from generated import AuthenticatedClient
from generated.api.answers import add_answers
from generated.api.health import get_metrics
from generated.api.media import get_media
from generated.api.queries import next_query
from generated.api.results import download_model, export_pool
from generated.api.sessions import back_up_session
from generated.models import ExportPoolFormat, NewAnswers

[session] = sys.argv[1:]
client = AuthenticatedClient(os.environ["NEXTBAG_URL"], token=os.environ["NEXTBAG_TOKEN"])

queries = next_query.sync(session, client=client, wait=60)
for _ in range(12):
    bag_id = queries.queries[0].bag_id
    answer = NewAnswers(bag_id=bag_id, label=int(bag_id[-3:]) % 3 == 0)
    queries = add_answers.sync(session, client=client, body=answer, next_=1, wait=60).next_

downloads = {
    "export": export_pool.sync(session, client=client, format_=ExportPoolFormat.PARQUET),
    "media": get_media.sync(session, client=client, bag_id="bag-000"),
    "metrics": get_metrics.sync(client=client),
    "model": download_model.sync(session, client=client),
    "backup": back_up_session.sync(session, client=client),
}
for name, file in downloads.items():
    Path(name).write_bytes(file.payload.read())
